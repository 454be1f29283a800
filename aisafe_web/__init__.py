"""The web app, its workers, and the `aisafe` entry point."""
