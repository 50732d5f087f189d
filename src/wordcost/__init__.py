"""From models of language and reading times to mixed models and a report. docs/python.md describes each name."""

import lazy_loader

# The names are listed in __init__.pyi and imported on first use, so that `wordcost --help` does not wait for pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
