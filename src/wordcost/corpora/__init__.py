"""One reader for each reading corpus or format, and the catalogue of public downloads."""
