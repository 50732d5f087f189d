"""Deciding which proposals are paraphrases."""
