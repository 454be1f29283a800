"""What runs in the processes of a stream. It knows nothing of Django."""
