"""The works that the methods can cite. The entries are in references.bib, one field to a line."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import resources

from wordcost.report.voice.messages import say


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


def _authors(key: str) -> list[str]:
    return _fields(key)["author"].split(" and ")


def _year(key: str) -> str:
    return say("n.d.") if (year := _fields(key)["year"]) == "n.d." else year


def in_text(key: str) -> str:
    """Authors and year.

    >>> in_text("hale2001"), in_text("oh2024"), in_text("frank2013")
    ('Hale, 2001', 'Oh & Schuler, 2024', 'Frank et al., 2013')
    """
    names = [author.split(",")[0] for author in _authors(key)]
    return f"{names[0] + ' et al.' if len(names) > 2 or 'others' in names else ' & '.join(names)}, {_year(key)}"


def _with_initials(author: str) -> str:
    family, _, given = author.partition(", ")
    initials = re.sub(r"([^\W\d])[^\s.-]*\.?", r"\1.", given)
    return f"{family}, {initials}" if given else family


def in_full(key: str) -> str:
    """A line of a list of references, in the APA's style.

    >>> print(in_full("bates2015")[:50], in_full("bates2015")[-56:])
    Bates, D., Mächler, M., Bolker, B., & Walker, S. ( ware, 67(1), 1–48. https://doi.org/10.18637/jss.v067.i01
    """
    fields, (*others, last) = _fields(key), map(_with_initials, _authors(key))
    authors = ", ".join([*others, "et al." if last == "others" else f"& {last}"]) if others else last
    volume = fields.get("volume", "") + (f"({fields['number']})" if "number" in fields else "")
    source = [fields.get(name) for name in ("journal", "booktitle", "institution", "howpublished")]
    place = [
        ", ".join(filter(None, [*source, volume, fields.get("pages")])),
        fields.get("publisher"),
        fields.get("note"),
    ]
    parts = [part if part[-1] in ".?!" else f"{part}." for part in filter(None, [fields["title"], *place])]
    doi = [f"https://doi.org/{fields['doi']}"] if "doi" in fields else []
    return " ".join([f"{authors} ({_year(key)}).", *parts, *doi])


def listing(keys: Iterable[str]) -> list[str]:
    """A list of references, in alphabetical order."""
    return sorted(map(in_full, keys), key=str.casefold)
