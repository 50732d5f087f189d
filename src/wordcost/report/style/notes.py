"""The warnings and the reasons for exclusions that a run stored, in a reader's words."""

import re
from collections.abc import Iterable
from contextlib import suppress

from wordcost.core.columns import Variable
from wordcost.core.errors import ModelError
from wordcost.core.measures import KNOWN_MEASURES
from wordcost.report.style.formulas import random_part
from wordcost.report.style.wording import clauses, listed, pair, quoted, whole
from wordcost.report.voice import defaults
from wordcost.report.voice.labels import (
    OfCorpus,
    capital,
    columns_of,
    label_of,
    level_label,
    measure_label,
    model_label,
)
from wordcost.report.voice.messages import filled, message, say, voice
from wordcost.report.voice.stored import retold, sentences_in, stored_form
from wordcost.report.voice.terms import term_label
from wordcost.results.analysis import AnalysisRecord
from wordcost.results.design import Design
from wordcost.results.ledger import absence

_RANDOM_TERM = re.compile(r"\([01][^|]* \| [^()]+\)")
_CONDITION = re.compile(r"(.+?) is (not )?(.+?)( on (?:some|every|any) word)?")


def _is_column(name: str, part: OfCorpus | None) -> bool:
    return Variable.named(name).column in {*columns_of(part), *defaults.COLUMNS, *KNOWN_MEASURES, *voice().labels}


def _field(value: str, part: OfCorpus | None) -> str:
    """A value within a warning: some terms, a reason, several reasons with their counts, or a name."""
    terms = value.split(", ")
    if all(_is_column(name, part) for term in terms for name in term.split(":")):
        return listed(term_label(term, part) for term in terms)
    if stored_form(value, "reason") and "(" not in value:
        return retold(value, "reason")
    counted = [re.fullmatch(r"(.+) \(([0-9,]+)\)", one) for one in value.split("; ")]
    if all(counted):
        return clauses(f"{retold(one[1], 'reason')} ({retold(one[2])})" for one in counted if one)
    return ", ".join(map(retold, terms))


def note_in_words(note: str, part: OfCorpus | None) -> tuple[str, str]:
    """What a warning says is amiss, with labels for names; and the rest, whose remedy keeps a study's own keys."""
    first, *rest = sentences_in(note)
    if form := stored_form(first, "note"):
        first = filled(form[0], {name: _field(value, part) for name, value in form[1].items()})

    def in_words(match: re.Match[str]) -> str:
        with suppress(ModelError):
            return say("the {effects}", effects=random_part(f"y ~ {match[0]}", part))
        return match[0]

    first = re.sub(r"(?<!\w)'([^']+)'(?!\w)", lambda match: quoted(model_label(match[1])), first)
    first = _RANDOM_TERM.sub(in_words, first)
    first = re.sub(r"\w+_\w+", lambda name: label_of(name[0], part) if _is_column(name[0], part) else name[0], first)
    starts_with_a_label = _is_column(re.split(r"[ ,:]", note)[0], part)
    return capital(first) if starts_with_a_label else first, " ".join(retold(one, "note") for one in rest)


def whole_note(note: str, part: OfCorpus | None) -> str:
    """A warning with its remedy."""
    return " ".join(note_in_words(note, part)).strip()


def definition_in_words(description: str) -> str:
    """What a column is."""
    return " ".join(retold(sentence, "definition") for sentence in sentences_in(description))


def reason_in_words(reason: str, part: AnalysisRecord | Design) -> str:
    """Why some rows were left out."""
    if reason == absence(part.measure):
        skipped = f" ({say('skipped')})" if part.measure == "first_pass" else ""
        return say("no {measure}", measure=measure_label(part)) + skipped
    if match := re.fullmatch(r"no value for (.+)", reason):
        return say("no value for {label}", label=label_of(match[1], part))
    if not stored_form(reason, "reason") and (match := _CONDITION.fullmatch(reason)) and " " not in match[1]:
        values = retold(match[3]) if match[3].startswith("one of the") else ""
        values = values or listed((level_label(value, match[1]) for value in match[3].split(" or ")), "or")
        template = message("{label} is not {values}") if match[2] else message("{label} is {values}")
        return (
            f"{say(template, label=label_of(match[1], part), values=values)} {retold((match[4] or '').strip())}".strip()
        )
    return retold(reason, "reason")


def reasons_in_words(counts: Iterable[tuple[str, int]], part: AnalysisRecord | Design) -> str:
    """Several reasons, each with its number of rows."""
    return clauses(pair(reason_in_words(reason, part), whole(n)) for reason, n in counts)
