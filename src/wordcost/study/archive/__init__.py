"""Packing a study for a journal's archive."""
