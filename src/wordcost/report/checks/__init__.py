"""The rows of each further check, and what the report makes of them."""
