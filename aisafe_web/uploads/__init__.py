"""Files that people send, whole or in resumable parts."""
