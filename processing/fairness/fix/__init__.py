"""Scores that are fair at every threshold: training, repair and the fitted model."""
