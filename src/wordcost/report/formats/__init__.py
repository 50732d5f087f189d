"""HTML, LaTeX, Word, Markdown and R."""
