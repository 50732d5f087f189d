"""Predicting the effect of an experiment's conditions from a fit to its fillers."""
