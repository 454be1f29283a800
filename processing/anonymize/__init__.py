"""The anonymiser: hides who is in a video, and keeps or removes the pulse."""
