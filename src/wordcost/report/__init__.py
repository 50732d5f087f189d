"""Figures and the HTML report, made from the content of results.json alone."""
