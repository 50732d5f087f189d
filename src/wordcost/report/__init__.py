"""Figures, tables and documents, made from the content of results.json."""
