"""Paraphrase acquisition after Bouamor, Max & Vilnat (2012), and lexical variation."""
