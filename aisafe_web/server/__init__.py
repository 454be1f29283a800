"""The processes of `aisafe serve`, and the launcher that keeps them running."""
