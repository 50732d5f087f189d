"""The words, times and pronouns that the report's explorer shows."""
