"""Neural language models, and what is read from them."""
