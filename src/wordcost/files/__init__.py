"""Reading files as people save them, and writing them whole or not at all."""

from wordcost.files.archive import read_members
from wordcost.files.disk import cache_folder, decode, digest, digest_file, read_bytes, read_text, writing
from wordcost.files.export import write_csv, write_tsv
from wordcost.files.source import Source, looks_numeric, read_source

__all__ = [
    "Source",
    "cache_folder",
    "decode",
    "digest",
    "digest_file",
    "looks_numeric",
    "read_bytes",
    "read_members",
    "read_source",
    "read_text",
    "write_csv",
    "write_tsv",
    "writing",
]
