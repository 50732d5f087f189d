"""Writing a study's results, and recording what it ran on."""
