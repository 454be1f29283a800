"""Runs of any tool: their rows, their workers and their pages."""
