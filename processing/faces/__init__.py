"""Detection, tracking, skin and recognisers."""
