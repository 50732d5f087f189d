"""Experiments that have not been run yet: their designs, and fits to their simulated data."""
