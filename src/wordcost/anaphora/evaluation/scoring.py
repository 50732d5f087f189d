"""How often a resolver is right, and whether its probabilities can be believed."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from wordcost.anaphora.mentions.parse import Parse
from wordcost.anaphora.mentions.phrases import Phrase
from wordcost.anaphora.resolvers.pairs import closest_above_half
from wordcost.anaphora.resolvers.reading import Reader
from wordcost.anaphora.resolvers.resolver import Resolution, Resolver
from wordcost.annotation.documents import Document
from wordcost.annotation.tagging import parse_text

Kind = Literal["entity", "pair"]
N_BINS = 10
_RESAMPLES = 2000


class Outcome(NamedTuple):
    """One pronoun. `confidence` and `top_right` are about its likeliest candidate, and `candidates` about all.

    `unresolved` is the probability of no antecedent.
    """

    document: str
    anaphoric: bool
    in_gold: bool = True
    found: bool = True
    answered: bool = False
    right: bool = False
    noun_right: bool = False
    in_window: bool = False
    confidence: float = float("nan")
    top_right: bool = False
    unresolved: float = 0.0
    candidates: tuple[tuple[float, bool], ...] = ()


def outcomes(resolver: Resolver, gold: Document, kind: Kind, *, raw: bool = False) -> Iterator[Outcome]:
    """Score a document's pronouns. With `raw`, the resolver sees only its text, and a missed pronoun is unanswered."""
    if not raw:
        for one in resolver.resolve(gold):
            yield _outcome(gold.name, one, kind, bool(one.stop.anaphoric), lambda phrase: phrase.chain)
        return
    chain_of = _gold_chains(gold, resolver)
    stops = [stop for stop in Reader(resolver.lexicon, 0).stops(gold) if stop.is_target]
    wanted = {stop.pronoun.offsets[1]: bool(stop.anaphoric) for stop in stops}
    for one in resolver.resolve(parse_text(gold.name, gold.text, resolver.lexicon.language)):
        anaphoric = wanted.pop(one.stop.pronoun.offsets[1], None)
        if anaphoric is None:
            yield Outcome(gold.name, False, in_gold=False)
        else:
            yield _outcome(gold.name, one, kind, anaphoric, chain_of)
    yield from (Outcome(gold.name, anaphoric, found=False) for anaphoric in wanted.values())


def _outcome(name: str, one: Resolution, kind: Kind, anaphoric: bool, chain_of: Callable[[Phrase], object]) -> Outcome:
    chain = chain_of(one.stop.pronoun)

    def is_right(phrase: Phrase | None) -> bool:
        return phrase is not None and chain is not None and chain_of(phrase) == chain

    if kind == "pair":
        probabilities, mentions = one.pairs, one.stop.mentions[: len(one.pairs)]
        closest = closest_above_half(probabilities)
        picked = None if closest is None else mentions[closest]
        noun = None if picked and picked.is_pronominal else picked
    else:
        probabilities, mentions = one.probabilities[:-1], [entity.last for entity in one.stop.entities]
        picked, noun = (one.chosen.last, one.chosen.noun) if one.chosen else (None, None)
    rights = list(map(is_right, mentions))
    top = int(probabilities.argmax()) if rights else None
    return Outcome(
        name,
        anaphoric,
        answered=picked is not None,
        right=is_right(picked),
        noun_right=is_right(noun),
        in_window=any(rights),
        confidence=float("nan") if top is None else float(probabilities[top]),
        unresolved=float(one.probabilities[-1]) if kind == "entity" and rights else 0.0,
        top_right=top is not None and rights[top],
        candidates=tuple(zip(probabilities.tolist(), rights, strict=True)),
    )


def _gold_chains(gold: Document, resolver: Resolver) -> Callable[[Phrase], object]:
    """A detected mention is the gold one around its head whose own head it holds; of several, the nearest in extent."""
    starts, sentences = [], []
    for sentence in gold.sentences:
        parse, tokens = Parse(sentence, resolver.lexicon), sentence.tokens
        starts.append(tokens[0].start)
        sentences.append(
            [
                (tokens[start].start, tokens[end - 1].end, tokens[parse.head_of(start, end)], chain)
                for start, end, chain, _ in sentence.mentions
            ]
        )

    def chain_of(phrase: Phrase) -> object:
        low, high = phrase.offsets
        matches = [
            (abs(start - low) + abs(end - high), chain)
            for start, end, head, chain in sentences[max(bisect_right(starts, phrase.place) - 1, 0)]
            if start <= phrase.place < end and head.start < high and low < head.end
        ]
        return min(matches, key=lambda match: match[0])[1] if matches else None

    return chain_of


def reliability(probabilities: np.ndarray, rights: np.ndarray) -> pd.DataFrame:
    """For each tenth of the scale that holds any: the mean `probability`, the share `right`, and `n`.

    >>> reliability(np.array([0.92, 0.98, 0.3]), np.array([True, False, False])).round(2).values.tolist()
    [[0.3, 0.0, 1.0], [0.95, 0.5, 2.0]]
    """
    table = pd.DataFrame({"probability": probabilities, "right": rights}, dtype=float).dropna()
    bins = table.groupby(np.minimum((table["probability"] * N_BINS).astype(int), N_BINS - 1))
    return bins.mean().assign(n=bins.size()).reset_index(drop=True)


def _rates(right: Any, answered: Any, n: Any) -> dict[str, Any]:
    """Seminck does not define hers. This is the likeliest reading: recall counts only the unanswered against it."""
    precision, recall = right / np.maximum(answered, 1), right / np.maximum(right + n - answered, 1)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    return {"accuracy": right / np.maximum(n, 1), "precision": precision, "recall": recall, "f1": f1}


def summarise(results: list[Outcome]) -> dict[str, Any]:
    """Fractions, over the anaphoric pronouns. Intervals are 95%, from resampling documents."""
    everything = pd.DataFrame(results, columns=Outcome._fields)
    table = everything[everything["anaphoric"]]
    counts = table.assign(n=1).groupby("document", sort=False)[["right", "answered", "n"]].sum()
    random = np.random.default_rng(0)
    draws = random.multinomial(len(counts), np.full(len(counts), 1 / len(counts)), _RESAMPLES) @ counts.to_numpy()
    resampled = _rates(*draws.T)
    top = reliability(table["confidence"].to_numpy(), table["top_right"].to_numpy())
    # Every pronoun scored has an antecedent, which the model is not told: this is its confidence if it were.
    conditional = table["confidence"] / (1 - table["unresolved"]).clip(lower=1e-12)
    pairs = np.array([pair for own in table["candidates"] for pair in own], dtype=float).reshape(-1, 2)
    detected = int((everything["found"] & everything["in_gold"]).sum())
    return {
        **{name: float(value) for name, value in _rates(*counts.sum()).items()},
        "n_pronouns": len(table),
        **{
            f"{name}_interval": np.quantile(resampled[name], [0.025, 0.975]).tolist() if len(counts) > 1 else None
            for name in ("accuracy", "f1")
        },
        "noun_accuracy": float(table["noun_right"].mean()),
        "top_accuracy": float(table["top_right"].mean()),
        "in_window": float(table["in_window"].mean()),
        "calibration_error": _error(top),
        "conditional_calibration_error": _error(reliability(conditional.to_numpy(), table["top_right"].to_numpy())),
        "brier": float(((pairs[:, 0] - pairs[:, 1]) ** 2).mean()) if len(pairs) else None,
        "detection": {
            "precision": detected / max(int(everything["found"].sum()), 1),
            "recall": detected / int(everything["in_gold"].sum()),
        },
        "reliability": {
            "top choice": top.to_dict("records"),
            "all candidates": reliability(*pairs.T).to_dict("records"),
        },
        "documents": [
            {"name": name, "n_pronouns": len(own), "accuracy": own["right"].mean()}
            | {"noun_accuracy": own["noun_right"].mean()}
            for name, own in table.groupby("document", sort=False)
        ],
    }


def _error(bins: pd.DataFrame) -> float | None:
    return float(np.average((bins["probability"] - bins["right"]).abs(), weights=bins["n"])) if len(bins) else None
