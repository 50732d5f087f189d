"""Finding and describing the mentions of a parsed sentence."""
