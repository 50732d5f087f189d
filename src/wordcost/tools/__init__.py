"""The public functions that train, explain and evaluate models outside a study."""
