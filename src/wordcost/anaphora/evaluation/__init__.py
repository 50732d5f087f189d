"""Scoring a resolver against gold chains and challenge sets."""
