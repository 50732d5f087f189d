"""A first study file for an experiment's raw files."""
