"""What to cite for each corpus, predictor and resource. The entries are in references.bib, one field to a line."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import resources

from wordcost.report.style.wording import Fields, listed

CORPORA = {
    **dict.fromkeys(["ucl", "ucl-eyetracking", "ucl-self-paced"], ("the UCL corpus", "frank2013")),
    "natural-stories": ("the Natural Stories corpus", "futrell2021"),
    "dundee": ("the Dundee corpus", "kennedy2003"),
    "french-treebank": ("eye movements on the French Treebank", "rauzy2012", "abeille2003"),
    "onestop": ("the OneStop corpus", "berzak2025"),
    "copco": ("the Copenhagen corpus", "hollenstein2022"),
    "feta": ("the FETA corpus", "ivchenko"),
}
PREDICTORS = {
    "language-model": ("a causal neural language model",),
    "ngram": ("an n-gram language model",),
    "pcfg": ("the prefix probabilities of a probabilistic context-free grammar", "hale2001", "stolcke1995"),
    "semantic": ("word vectors composed over the context", "mitchell2010"),
    "integrated": ("a model that integrates syntax and semantics", "mitchell2010"),
    "anaphora": ("a model of pronoun resolution", "seminck2016", "soon2001", "luo2004"),
    "discourse": ("a model of discourse entities", "dubey2013"),
    "paraphrase": ("automatically acquired paraphrases", "bouamor2012"),
    "table": ("a table of values for each word",),
    "norms": ("a table of lexical norms",),
    "cloze": ("cloze responses",),
}
# The settings that hold a whole predictor of another kind.
_NESTED = {"ngram": "ngram", "semantic": "semantic", "syntax": "pcfg", "language_model": "language-model"}
# What a word in a column's name, or a setting's whole value, calls for.
_PARTS_OF_PCFG = {"entropy": "hale2006", "syntactic": "roark2009", "lexical": "roark2009"}
_RESOURCES = {
    "masc": "ide2010",
    "gum": "zeldes2017",
    "sequoia": "candito2012",
    "litbank": "bamman2020",
    "ancor": "muzerelle2014",
    "democrat": "landragin2016",
    "(openai-community/)?gpt2(-medium|-large|-xl)?": "radford2019",
}


def for_predictor(predictor: Fields, columns: Iterable[str]) -> list[str]:
    """The keys for a predictor's method, for those of its columns that were used, and for the resources it names."""
    kind, settings = predictor["kind"], predictor["settings"]
    keys = list(PREDICTORS.get(kind, ())[1:])
    if kind == "pcfg":
        keys += [key for column in columns for part, key in _PARTS_OF_PCFG.items() if part in column]
    keys += ["pimentel2024", "oh2024"] * bool(kind == "language-model" and settings["boundary_correction"])
    keys += ["chen1998"] * bool(kind == "ngram" and not settings["model"])
    values = [one for value in settings.values() for one in (value if isinstance(value, list) else [value])]
    for value in values:
        keys += [key for name, key in _RESOURCES.items() if re.fullmatch(name, str(value))]
    for name, part in _NESTED.items():
        if kind in PREDICTORS and isinstance(settings.get(name), dict):
            keys += for_predictor({"kind": part, "settings": settings[name]}, ())
    return list(dict.fromkeys(keys))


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
        fields.get(name) for name in ("journal", "booktitle", "institution", "howpublished", "note", "volume", "pages")
    ]
    doi = f" doi:{fields['doi']}" if "doi" in fields else ""
    authors = listed(fields["author"].split(" and "))
    return f"{authors} ({fields['year']}). {fields['title']}. {', '.join(filter(None, place))}.{doi}"
