"""Formulas as trees, and their matrices."""
