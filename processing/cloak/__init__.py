"""The photo cloak: a faint change that moves a face away from its owner's identity."""
