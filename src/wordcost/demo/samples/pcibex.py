"""The results file that PCIbex would leave of a simulated 2 × 2 on agreement attraction."""

import csv
from collections.abc import Iterator
from itertools import product

import numpy as np

from wordcost.demo.example import MATERIAL

# The word after the verb takes this many times as long as in a grammatical sentence.
SLOWING = {("ungrammatical", "singular"): 1.25, ("ungrammatical", "plural"): 1.08}
_SLOWED_WORD, _PARTICIPANTS, _TYPICAL = 7, 32, 350
_CONDITIONS = list(product(("grammatical", "ungrammatical"), ("singular", "plural")))
_FILLERS = ("Nobody on the island had ever seen snow.", "Two cousins opened a shop that sells only buttons.")
_EVERY_ROW = (
    "Results reception time",
    "MD5 hash of participant's IP address",
    "Controller name",
    "Order number of item",
    "Inner element number",
    "Label",
    "Latin Square Group",
    "PennElementType",
    "PennElementName",
    "Parameter",
    "Value",
    "EventTime",
    "item",
    "verb",
    "attractor",
)
_OF_A_WORD = ("Reading time", "Newline?", "Sentence (or sentence MD5)", "Comments")


def _comments(names: tuple[str, ...], first: int) -> list[str]:
    return [f"# {number}. {name}." for number, name in enumerate(names, first)]


def _trials(participant: int) -> Iterator[tuple[str, str, str, str, str]]:
    """The label, item, two factors and sentence of each trial on this participant's list of the Latin square."""
    for number, item in enumerate(csv.DictReader((MATERIAL / "items-en.csv").read_text("utf-8").splitlines()), 1):
        verb, attractor = _CONDITIONS[(participant + number) % len(_CONDITIONS)]
        noun = f"{item['noun']}s" if attractor == "plural" else item["noun"]
        auxiliary = "was" if verb == "grammatical" else "were"
        sentence = f"The {item['subject']} {item['preposition']} the {noun} {auxiliary} {item['ending']}"
        yield "agreement", str(number), verb, attractor, sentence
    for sentence in _FILLERS:
        yield "filler", "NULL", "NULL", "NULL", sentence


def _submission(participant: int, by_item: np.ndarray, random: np.random.Generator) -> Iterator[str]:
    """One participant's lines. Times are lognormal, and each trial ends with a question."""
    trials, speed, clock = list(_trials(participant)), random.normal(0, 0.15), 1_700_000_000_000
    yield from ("#", "# Results of a simulated participant.", "#", "# Columns below this comment are as follows:")
    yield from _comments(_EVERY_ROW, 1)
    for place in random.permutation(len(trials)):
        label, item, verb, attractor, sentence = trials[place]
        start = f"{1_700_000_000 + participant},{0:032},PennController,{place + 1},0,{label},NULL"
        logged = f"{item},{verb},{attractor}"
        yield from _comments(_OF_A_WORD, len(_EVERY_ROW) + 1)
        for position, word in enumerate(sentence.split(), 1):
            slowing = SLOWING.get((verb, attractor), 1) if position == _SLOWED_WORD else 1
            time = round(_TYPICAL * slowing * np.exp(random.normal(speed + by_item[place], 0.2)))
            clock += time
            element = f"Controller-DashedSentence,DashedSentence,{position},{word},{clock}"
            yield f"{start},{element},{logged},{time},false,{sentence},NULL"
        yield from _comments(("Comments",), len(_EVERY_ROW) + 1)
        answer = "answer_correct" if random.random() < 0.9 else "answer_wrong"
        yield f"{start},Selector,answer,Selection,{answer},{clock + 1500},{logged},NULL"


def experiment(random: np.random.Generator) -> dict[str, str]:
    """Sixteen items in four conditions, and two fillers."""
    by_item = random.normal(0, 0.05, len(list(_trials(0))))
    lines = [line for participant in range(_PARTICIPANTS) for line in _submission(participant, by_item, random)]
    return {"results.csv": "\n".join(lines) + "\n"}
