"""The systems that propose paraphrases."""
