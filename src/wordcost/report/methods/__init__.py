"""A methods section for a manuscript, written from what a study really did."""
