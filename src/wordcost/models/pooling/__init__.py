"""One estimate from those of several corpora or studies."""
