"""Effects that spread in time."""
