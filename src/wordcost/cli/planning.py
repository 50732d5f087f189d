"""`match` and `power`."""

COMMANDS = ()
