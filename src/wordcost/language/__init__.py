"""N-gram and neural language models."""
