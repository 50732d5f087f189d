"""Which line of a passage each fixation is on."""
