"""EyeLink's ASC files."""

from wordcost.corpora.raw.asc.reader import Asc

__all__ = ["Asc"]
