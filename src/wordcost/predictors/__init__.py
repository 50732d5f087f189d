"""Thin adapters, each of which puts columns on the word table."""
