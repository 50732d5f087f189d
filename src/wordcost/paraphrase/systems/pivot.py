"""The `pivot` system (Bannard & Callison-Burch 2005): phrases that share translations are paraphrases."""

import logging
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from wordcost.core.errors import InputError, warn
from wordcost.core.fingerprints import library_versions
from wordcost.core.storage import cache_folder, digest, writing
from wordcost.core.text import Span
from wordcost.paraphrase.pairs.phrases import Box, Pair, mutual_best
from wordcost.paraphrase.pairs.tokens import Tokens
from wordcost.paraphrase.resources.bitext import read_bitext
from wordcost.paraphrase.resources.contexts import ContextVectors, build_vectors
from wordcost.paraphrase.resources.hmm import Side
from wordcost.paraphrase.resources.phrase_table import LONGEST, PhraseTable, build_table

log = logging.getLogger("wordcost")
# Raise this whenever the tables would come out differently.
_FORMAT = "2"
_LEAST = 0.002


@dataclass(frozen=True)
class Bilingual:
    """All that is learnt from the bilingual corpora, for one of their two languages."""

    forms: PhraseTable
    lemmas: PhraseTable
    contexts: ContextVectors


def pivot_pairs(pair: Pair, table: PhraseTable) -> dict[Box, float]:
    """Each phrase's likeliest paraphrase in the other sentence, where it is also that one's, with its probability.

    A pair's probability is that of its better direction. A phrase that is repeated as it stands has no paraphrase.
    """
    ones, others = (_known_phrases(side, table) for side in pair.lower)
    if not ones or not others:
        return {}
    best = table.probabilities(list(ones.values()), list(others.values())).max(axis=0)
    best[np.equal.outer(*(np.array(list(side.values()), dtype=object) for side in (ones, others)))] = np.inf
    spans = list(ones), list(others)
    chosen = np.argwhere(mutual_best(best) & (best >= _LEAST) & np.isfinite(best))
    return {(*spans[0][i], *spans[1][j]): float(best[i, j]) for i, j in chosen}


def _known_phrases(tokens: Tokens, table: PhraseTable) -> dict[Span, str]:
    spans = ((a, b) for a in range(len(tokens)) for b in range(a + 1, min(a + LONGEST, len(tokens)) + 1))
    return {(a, b): phrase for a, b in spans if (phrase := " ".join(tokens[a:b])) in table.rows}


def load_bilingual(paths: Sequence[Path], checksums: Sequence[str], language: str) -> Bilingual:
    """From the cache; or else built, which takes a minute or two for the catalogue's corpora, and cached."""
    key = digest(_FORMAT, language, *checksums, *library_versions(["simplemma", "PyStemmer"]).values())
    path = cache_folder() / "paraphrase" / f"pivot-{key[:40]}.npz"
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            return _unpack(dict(stored))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        log.info("Aligning the bilingual corpora. This is done once.")
    built = _build(paths, language)
    try:
        with writing(path) as scratch:
            np.savez(scratch, **_pack(built))
    except InputError:
        warn("The cache cannot be written, so nothing is kept for the next run. Set WORDCOST_CACHE to another folder.")
    return built


def _build(paths: Sequence[Path], language: str) -> Bilingual:
    english, french = map(Side.of, zip(*read_bitext(paths), strict=True))
    own, foreign = (english, french) if language == "en" else (french, english)
    forms = build_table(own, foreign, language)
    if not forms.phrases:
        raise InputError("No phrase could be aligned.", remedy="Give a larger bilingual corpus.", path=paths[0])
    return Bilingual(forms, forms.by_lemma(language), build_vectors(own))


def _pack(built: Bilingual) -> dict[str, Any]:
    arrays = {"vectors": built.contexts.vectors, "foreign_totals": built.forms.foreign_totals}
    for name, part in vars(built).items():
        arrays[name] = np.frombuffer("\n".join(part.phrases).encode(), dtype=np.uint8)
        if isinstance(part, PhraseTable):
            arrays[f"{name}.totals"] = part.totals
            arrays |= {f"{name}.{key}": getattr(part.counts, key) for key in ("data", "indices", "indptr")}
    return arrays


def _unpack(arrays: dict[str, np.ndarray]) -> Bilingual:
    def phrases(name: str) -> list[str]:
        return arrays[name].tobytes().decode().split("\n") if len(arrays[name]) else []

    def table(name: str) -> PhraseTable:
        totals, foreign_totals = arrays[f"{name}.totals"], arrays["foreign_totals"]
        parts = tuple(arrays[f"{name}.{key}"] for key in ("data", "indices", "indptr"))
        counts = sparse.csr_array(parts, shape=(len(totals), len(foreign_totals)))
        return PhraseTable(phrases(name), counts, totals, foreign_totals)

    return Bilingual(table("forms"), table("lemmas"), ContextVectors(phrases("contexts"), arrays["vectors"]))
