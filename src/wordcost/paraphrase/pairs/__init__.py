"""Sentence pairs, their phrases, and gold links."""
