"""The model lock: a classifier that works only on images transformed by a secret key."""
