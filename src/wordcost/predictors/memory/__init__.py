"""The costs of memory: locality, the parser's stack, and attention."""
