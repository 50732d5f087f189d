"""Pooling what a study found over its corpora."""
