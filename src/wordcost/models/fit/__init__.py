"""Fitting a model, and the result."""
