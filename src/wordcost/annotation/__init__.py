"""Trees and tokens, their file formats, and their alignment with displayed words."""
