"""One reader for each reading corpus or format, and the tables of words, fixations and readings."""
