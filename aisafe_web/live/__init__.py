"""The live webcam filter: its pages and sockets, and the processes that do its work."""
