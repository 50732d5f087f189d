"""Probabilistic context-free grammars, their estimation from trees, and the exact prefix parser."""
