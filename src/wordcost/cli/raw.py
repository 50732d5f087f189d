"""`read`."""

COMMANDS = ()
