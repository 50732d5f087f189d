"""The further analyses that a study can ask for."""
