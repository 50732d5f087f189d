"""Formulas, three engines, and the comparison of mixed models."""
