"""What a report says: its sentences, tables and figures."""
