"""What video files are called. Declarations import this, so it imports nothing."""

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".wmv")
