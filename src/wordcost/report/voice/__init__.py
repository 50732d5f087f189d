"""The language of a report, and what it calls everything that a study names."""
