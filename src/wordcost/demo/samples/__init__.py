"""Simulated files for the tutorials. Each module gives its files as text, by name."""
