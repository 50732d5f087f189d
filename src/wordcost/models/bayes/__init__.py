"""Bayesian fits of linear models, by importance sampling of the marginal likelihood that the engine computes."""
