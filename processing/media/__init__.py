"""Video and photos, in and out."""
