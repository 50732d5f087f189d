"""The study file, the pipeline and its cache."""
