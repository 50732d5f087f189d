"""All that is learnt from the bilingual corpora, for one of their two languages."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wordcost.core.cache import Arrays, remember
from wordcost.core.errors import InputError
from wordcost.paraphrase.resources.bitext import read_bitext
from wordcost.paraphrase.resources.contexts import ContextVectors, build_vectors
from wordcost.paraphrase.resources.phrase_table import PhraseTable, build_table
from wordcost.paraphrase.resources.rows import pack_matrix, pack_names, unpack_matrix, unpack_names

log = logging.getLogger("wordcost")


@dataclass(frozen=True)
class Bilingual:
    """The phrase table by form and by lemma, and the context vectors."""

    forms: PhraseTable
    lemmas: PhraseTable
    contexts: ContextVectors


def load_bilingual(paths: Sequence[Path], key: str, language: str) -> Bilingual:
    """From the cache, or else built and cached under this checksum."""
    arrays = remember("paraphrase", key, lambda: _build(paths, language))
    forms, lemmas = (
        PhraseTable(
            unpack_names(arrays[name]), unpack_matrix(name, arrays), arrays[f"{name}.totals"], arrays["foreign_totals"]
        )
        for name in ("forms", "lemmas")
    )
    return Bilingual(forms, lemmas, ContextVectors(unpack_names(arrays["contexts"]), arrays["vectors"]))


def _build(paths: Sequence[Path], language: str) -> Arrays:
    log.info("Aligning the bilingual corpora. This is done once.")
    english, french = read_bitext(paths)
    own, foreign = (english, french) if language == "en" else (french, english)
    contexts = build_vectors(own)
    arrays = {"contexts": pack_names(contexts.phrases), "vectors": contexts.vectors}
    forms = build_table(own, foreign, language)
    if not forms.phrases:
        raise InputError("No phrase could be aligned.", remedy="Give a larger bilingual corpus.", path=paths[0])
    for name, table in (("forms", forms), ("lemmas", forms.by_lemma(language))):
        arrays |= {name: pack_names(table.phrases), f"{name}.totals": table.totals} | pack_matrix(name, table.counts)
    return arrays | {"foreign_totals": forms.foreign_totals}
