"""The pulse guard: reads a heart rate from video, and removes or replaces it."""
