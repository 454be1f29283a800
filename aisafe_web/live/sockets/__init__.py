"""The WebSockets of the live filter: a camera, an output page, and the check of a call."""
