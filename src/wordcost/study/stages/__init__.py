"""The slow work of a study, in order."""
