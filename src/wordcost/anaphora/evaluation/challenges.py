"""GAP and Winogender: raw snippets, each with one pronoun and two candidates."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from wordcost.anaphora.resolvers.resolver import Resolver
from wordcost.annotation.tagging import parse_text
from wordcost.core.errors import InputError
from wordcost.core.text import Span
from wordcost.files.disk import read_text

_GENDERS = {"he": "masculine", "him": "masculine", "his": "masculine", "she": "feminine", "her": "feminine"}
_GENDERS |= {"hers": "feminine", "they": "neutral", "them": "neutral", "their": "neutral"}
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_GENDERS)})\b")
_GAP = ["Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "A-coref", "B", "B-offset", "B-coref"]


class Snippet(NamedTuple):
    """In Winogender the first candidate is the occupation."""

    text: str
    pronoun: Span
    candidates: tuple[Span, ...]
    right: tuple[bool, ...]


def is_challenge(path: Path) -> bool:
    """Whether a file is a table, which these are and annotated corpora are not."""
    return path.name.lower().removesuffix(".gz").endswith(".tsv")


def read_snippets(path: Path) -> list[Snippet]:
    """Both are published without quoting, so a quotation mark is just a character."""
    header, *lines = read_text(path).split("\n")
    names = header.strip().split("\t")
    read = _gap if set(_GAP) <= set(names) else _winogender if names == ["sentid", "sentence"] else None
    remedy = "Give GAP's or Winogender's own file."
    snippets = []
    for number, line in enumerate(lines, 2):
        try:
            if read and line.strip():
                snippets.append(read(dict(zip(names, line.rstrip().split("\t"), strict=False))))
        except (ValueError, KeyError):
            cause = "This row does not locate a pronoun and two candidates in its text."
            raise InputError(cause, remedy=remedy, path=path, line=number) from None
    if not snippets:
        raise InputError("This table has no rows of GAP or Winogender.", remedy=remedy, path=path)
    return snippets


def _gap(row: dict[str, str]) -> Snippet:
    spans = [(start := int(row[f"{name}-offset"]), start + len(row[name])) for name in ("Pronoun", "A", "B")]
    if [row["Text"][start:end] for start, end in spans] != [row["Pronoun"], row["A"], row["B"]]:
        raise ValueError
    right = tuple({"TRUE": True, "FALSE": False}[row[f"{name}-coref"].upper()] for name in "AB")
    return Snippet(row["Text"], spans[0], tuple(spans[1:]), right)


def _winogender(row: dict[str, str]) -> Snippet:
    occupation, participant, answer, *_ = row["sentid"].split(".")
    text = row["sentence"].lower()
    (pronoun,) = list(_PRONOUN.finditer(text))[:1]
    spans = tuple((start := text.index(word), start + len(word)) for word in (occupation, participant))
    return Snippet(row["sentence"], pronoun.span(), spans, (answer == "0", answer == "1"))


def score_snippets(resolver: Resolver, snippets: list[Snippet]) -> dict[str, Any]:
    """`accuracy` is that of a forced choice between the two, where one is right; a tie is wrong.

    `precision`, `recall` and `f1` are GAP's: the resolver chooses freely, and each candidate is judged on its own.
    `preceding` has the scores of the rows whose candidates both come before the pronoun, if some do not.
    """
    table = pd.DataFrame([_judge(resolver, snippet) for snippet in snippets])
    genders = {gender: _scores(own) for gender, own in table.groupby("gender")}
    both = {"masculine", "feminine"} <= set(genders)
    gaps = (
        {name: genders["masculine"][name] - genders["feminine"][name] for name in genders["masculine"]} if both else {}
    )
    gaps.pop("n_pronouns", None)
    is_mixed = table["preceding"].nunique() > 1
    preceding = {"preceding": _scores(table[table["preceding"]])} if is_mixed else {}
    return _scores(table) | {"genders": genders, "gender_gap": gaps} | preceding


def _judge(resolver: Resolver, snippet: Snippet) -> dict[str, Any]:
    shares, said = [0.0, 0.0], [False, False]
    for one in resolver.resolve(parse_text("", snippet.text, "en")):
        if one.stop.pronoun.offsets[0] == snippet.pronoun[0]:
            for i, (start, end) in enumerate(snippet.candidates):
                keys = {mention.entity for mention in one.stop.mentions if start <= mention.place < end}
                shares[i] = one.probabilities[:-1][[entity.key in keys for entity in one.stop.entities]].sum()
                said[i] = one.chosen is not None and one.chosen.key in keys
            break
    return {
        "gender": _GENDERS.get(snippet.text[slice(*snippet.pronoun)].lower(), "neutral"),
        "preceding": max(end for _, end in snippet.candidates) <= snippet.pronoun[0],
        "answerable": any(snippet.right),
        "forced": shares[0] != shares[1] and snippet.right[int(shares[1] > shares[0])],
        "first": shares[0] > shares[1],
        "hits": sum(a and b for a, b in zip(said, snippet.right, strict=True)),
        "said": sum(said),
        "true": sum(snippet.right),
    }


def _scores(table: pd.DataFrame) -> dict[str, Any]:
    hits, said, true = (int(table[name].sum()) for name in ("hits", "said", "true"))
    return {
        "accuracy": int(table["forced"].sum()) / max(int(table["answerable"].sum()), 1),
        "precision": hits / max(said, 1),
        "recall": hits / max(true, 1),
        "f1": 2 * hits / max(said + true, 1),
        "n_pronouns": len(table),
        "prefers_first": float(table["first"].mean()),
    }
