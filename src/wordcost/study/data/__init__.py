"""The analysis table: the join, the exclusions, and what must stay private."""
