"""What video files are called. Declarations import this, so it imports nothing."""

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".m4v", ".3gp", ".webm", ".mkv", ".avi", ".wmv"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".flv", ".ogv"),
)
