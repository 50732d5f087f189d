"""The files that an experiment's own software leaves: one reader for each program."""
