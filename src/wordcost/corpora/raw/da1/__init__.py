"""DA1 files, as EyeDoctor and Robodoc write them, and their files of regions."""

from wordcost.corpora.raw.da1.reader import Da1

__all__ = ["Da1"]
