"""What every layer shares: errors, keys, declarations, languages, registries, the cache and how work is run."""
