"""What a language model adds to the pronoun resolver."""
