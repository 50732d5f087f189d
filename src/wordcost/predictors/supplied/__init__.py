"""Predictors whose values are read from a file."""
