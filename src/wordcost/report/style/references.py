"""The works that the methods can cite. The entries are in references.bib, one field to a line."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import resources

from wordcost.report.style.wording import listed


@cache
def _entries() -> dict[str, str]:
    text = (resources.files(__package__) / "references.bib").read_text("utf-8")
    return {entry[entry.index("{") + 1 : entry.index(",")]: entry for entry in text.strip().split("\n\n")}


def _fields(key: str) -> dict[str, str]:
    pairs = re.findall(r"(\w+) = \{(.*)\},", _entries()[key])
    return {name: re.sub(r"[{}\\]", "", value).replace("--", "–") for name, value in pairs}


def bibtex(keys: Iterable[str]) -> str:
    """These entries as a BibTeX file."""
    return "\n\n".join(_entries()[key] for key in sorted(set(keys))) + "\n"


def in_text(key: str) -> str:
    """Authors and year.

    >>> in_text("hale2001"), in_text("oh2024"), in_text("frank2013")
    ('Hale, 2001', 'Oh & Schuler, 2024', 'Frank et al., 2013')
    """
    fields = _fields(key)
    names = [author.split(",")[0] for author in fields["author"].split(" and ")]
    return f"{names[0] + ' et al.' if len(names) > 2 or 'others' in names else ' & '.join(names)}, {fields['year']}"


def in_full(key: str) -> str:
    """A line of a list of references."""
    fields = _fields(key)
    place = [
        fields.get(name)
        for name in ("journal", "booktitle", "institution", "howpublished", "publisher", "note", "volume", "pages")
    ]
    doi = f" doi:{fields['doi']}" if "doi" in fields else ""
    authors = listed(fields["author"].split(" and "))
    return f"{authors} ({fields['year']}). {fields['title']}. {', '.join(filter(None, place))}.{doi}"
