"""From counts of rewordings to each word's lexical variation."""
