"""Lexicons, rules and bilingual corpora."""
