"""One module for each `aisafe lock` command. Each has the `run` of a tool."""
