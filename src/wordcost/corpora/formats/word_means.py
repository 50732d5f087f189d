"""Published tables of word means: MECO's eleven languages, and the UCL sentences' ERPs and ratings."""

from typing import Literal

import numpy as np
import pandas as pd

from wordcost.core.columns import Column
from wordcost.core.keys import WORD_KEY
from wordcost.core.options import ExistingPath
from wordcost.corpora.corpus import Corpus, assemble
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import split_words
from wordcost.files.source import read_source

_DECLARED = tuple(
    Column(name=name, label=label, unit=unit, description=description, combine="anchor", incremental=True)
    for name, label, unit, description in (
        ("surp", "surprisal", "bit", "The authors' surprisal."),
        ("ent", "entropy", "bit", "The authors' contextual entropy."),
        ("freq", "rarity", "bit", "The authors' negative log frequency, which is higher for rarer words."),
        ("len", "length", "character", "The authors' word length."),
    )
)
_OF_WORDS = [column.name for column in _DECLARED]
_TIMES = {"gaze_rt": "gaze duration", "total_rt": "total time", "firstfix_rt": "first-fixation duration"}
# A skipped word counts as 0 in these means, so 0 is a value, and they are not wordcost's measures of those names.
_MEAN_TIME = {"kind": "amplitude", "unit": "ms", "bounds": (0, np.inf), "combine": "sum"}
_SKIPS = "In MECO's published means a skipped word counts as 0 ms, so an effect mixes skipping with duration."
_LOST_WORD = "[…]"
_OF_UCL = ("N400", "P600", "ELAN", "LAN", "EPNP", "PNP", "rating_mean", "cloze_p_smoothed")


class MecoMeans(Reader):
    """One of Wilcox et al.'s (2023) merged tables. `model` says whose surprisal and entropy are wanted."""

    path: ExistingPath
    language: str
    model: Literal["monot_all", "monot_30m", "mgpt_lc", "mgpt_sc"] = "monot_all"

    def load(self) -> Corpus:
        """The authors' lags are those of wordcost, once the words that they removed have a place again."""
        source = read_source(self.path, ["trialid", "ianum", "ia"])
        numbers = [*_OF_WORDS, *(f"prev_{name}" for name in _OF_WORDS), *_TIMES]
        table = pd.DataFrame(
            {"text_id": source.keys("trialid"), "position": source.integers("ianum"), "word": source.labels("ia")}
            # The rarity of a word that their frequency list lacks is written Inf.
            | {name: pd.to_numeric(source.text(name), errors="coerce").replace(np.inf, np.nan) for name in numbers}
        )[source.text("model") == self.model]
        before = table.groupby("text_id")[["position", "surp"]].shift()
        follows_gap = table["position"] > before["position"] + 1
        lost = table[follows_gap & ~np.isclose(table["prev_surp"], before["surp"])]
        places = lost[WORD_KEY].assign(position=lost["position"] - 0.5, word=_LOST_WORD)
        table = pd.concat([table, places.assign(**{name: lost[f"prev_{name}"] for name in _OF_WORDS})])
        table = table.iloc[np.lexsort([table["position"], pd.factorize(table["text_id"])[0]])].reset_index(drop=True)
        table["position"] = table.groupby("text_id").cumcount() + 1
        note = f"The table has no row for {follows_gap.sum():,} of the texts' words or runs of words."
        return assemble(
            table.loc[table["word"] != _LOST_WORD, [*WORD_KEY, *_TIMES]],
            str(self.path),
            words=table[[*WORD_KEY, "word", *_OF_WORDS]],
            language=self.language,
            about={"task": "eye tracking"},
            measures={name: _MEAN_TIME | {"label": f"mean {label}"} for name, label in _TIMES.items()},
            columns=_DECLARED,
            notes=(_SKIPS, note) if follows_gap.sum() > 5 else (_SKIPS,),
        )


class UclMeans(Reader):
    """De Varda et al.'s (2024) table, which has every word but each sentence's first."""

    path: ExistingPath

    def load(self) -> Corpus:
        """Its sentences are numbered otherwise than the UCL corpus's."""
        source = read_source(self.path, ["sent_id", "sentence", "word"])
        keys = {"text_id": source.keys("sent_id"), "position": source.integers("context_length") + 1}
        texts = source.labels("sentence").groupby(keys["text_id"]).first().sort_index(key=lambda ids: ids.astype(int))
        readings = pd.DataFrame(
            keys | {"word": source.labels("word")} | {name: source.numbers(name) for name in _OF_UCL}
        )
        readings = readings.iloc[np.lexsort([readings["position"], readings["text_id"].astype(int)])]
        return assemble(readings, self.path, words=split_words(texts.to_dict(), sentence_per_line=True))
