"""From a study's settings to the formulas that are fitted."""
