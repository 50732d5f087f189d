"""Public corpora and resources, and how their files are found and downloaded."""
