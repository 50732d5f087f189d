"""The report of what several corpora say together."""
