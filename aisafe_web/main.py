"""The `aisafe` command: the tools' commands, and those that need the server."""

from processing.cli import main

__all__ = ["main"]
