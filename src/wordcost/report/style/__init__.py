"""What tables, figures and sentences are, and how they look."""
