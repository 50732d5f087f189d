"""The study file and its keys."""
