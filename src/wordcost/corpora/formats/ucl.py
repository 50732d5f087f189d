"""The UCL corpus: isolated English sentences, read with eye tracking and self-paced."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.catalogue.definitions import dataset
from wordcost.core.keys import check_key
from wordcost.core.options import ExistingPath
from wordcost.corpora.corpus import Corpus, assemble, assemble_fixations, split_trials
from wordcost.corpora.reader import Reader
from wordcost.corpora.words import complete_words, split_words
from wordcost.files.source import read_source

UCL = dataset("ucl")
# What the self-paced readers saw, where it is not what stimuli.txt has.
_TYPOS = {("43", 1): "Sott", ("269", 15): "that", ("337", 3): "Margeret"}


class UclEyeTracking(Reader):
    """The fixations, and the authors' four word measures. `path` is a folder with their files, if you have one."""

    path: ExistingPath | None = None

    def load(self) -> Corpus:
        """Read and check the corpus."""
        corpus = _load(self.path, "eyetracking.RT.txt", self.headers, {})
        if UCL.find("eyetracking.fix.txt", self.path) is None:
            return corpus
        path = UCL.get("eyetracking.fix.txt", self.path)
        fixated = assemble_fixations([(_fixations(path, corpus.words), path)], corpus.words)
        return replace(corpus, fixations=fixated.fixations, faults=(*corpus.faults, *fixated.faults))


class UclFixations(Reader):
    """A file in the layout of `eyetracking.fix.txt`. The texts come from a `stimuli.txt` beside it."""

    path: ExistingPath

    def load(self) -> Corpus:
        """Read and check the fixations."""
        words = _words(self.path.parent, {}) if UCL.find("stimuli.txt", self.path.parent) else None
        return assemble_fixations([(_fixations(self.path, words), self.path)], words)


def _fixations(path: Path, words: pd.DataFrame | None) -> pd.DataFrame:
    source = read_source(path, ["subj_nr", "sent_nr", "fix_duration"])
    fixations = pd.DataFrame(
        {
            "participant": source.labels("subj_nr"),
            "text_id": source.labels("sent_nr"),
            "trial": "1",
            "duration": source.numbers("fix_duration"),
            "position": source.numbers("word_pos"),
            "word": source.text("word"),
            "blink": source.blinks("blink"),
        }
    )
    return fixations if words is None else fixations.assign(character=source.numbers("letter_pos") - 1)


class UclSelfPaced(Reader):
    """Self-paced times. `path` is a folder with the authors' files, if you have one."""

    path: ExistingPath | None = None

    def load(self) -> Corpus:
        """Read and check the corpus."""
        source = read_source(UCL.get("selfpacedreading.subj.txt", self.path), ["subj_nr", "age_en"])
        participants = pd.DataFrame({"participant": source.labels("subj_nr")}).assign(
            **{name: source.extra(name) for name in ("age", "age_en", "sex", "hand")},
            native=(source.integers("age_en") == 0).astype(int),
            participant_accuracy=source.numbers("correct"),
        )
        check_key(participants, ["participant"], source.path)
        note = (
            f"{(participants['native'] == 0).sum()} of {len(participants)} readers are not native speakers (native "
            "= 0)."
        )
        return _load(
            self.path,
            "selfpacedreading.RT.txt",
            self.headers,
            _TYPOS,
            participants=participants,
            notes=(note,),
        )


def _load(
    folder: Path | None,
    name: str,
    measures: dict[str, tuple[str, ...]],
    typos: dict[tuple[str, int], str],
    **details: Any,
) -> Corpus:
    source = read_source(UCL.get(name, folder), ["subj_nr", "sent_nr", "word_pos"])
    readings = pd.DataFrame(
        {
            "participant": source.labels("subj_nr"),
            "text_id": source.labels("sent_nr"),
            "trial": "1",
            "position": source.integers("word_pos"),
            "word": source.labels("word"),
            "presentation_order": source.integers("sent_pos"),
            "accuracy": source.text("correct").map({"c": 1.0, "e": 0.0}).astype(float),
        }
        | {measure: source.numbers(header) for measure, (header, *_) in measures.items()}
    )
    readings, trials = split_trials(readings, ["presentation_order", "accuracy"], source.path)
    words = _words(folder, typos)
    words = words[words["text_id"].isin(trials["text_id"])]
    return assemble(
        readings,
        source.path,
        words=words,
        trials=trials,
        **details,
    )


def _words(folder: Path | None, typos: dict[tuple[str, int], str]) -> pd.DataFrame:
    stimuli = read_source(UCL.get("stimuli.txt", folder), ["sent_nr", "sentence"], encoding="cp1252")
    check_key(stimuli.labels("sent_nr").to_frame("sent_nr"), ["sent_nr"], stimuli.path)
    texts = dict(zip(stimuli.labels("sent_nr"), stimuli.labels("sentence"), strict=True))
    words = split_words(texts, sentence_per_line=True)[["text_id", "position", "word", "sentence"]]
    words["word"] = [typos.get((text_id, position), word) for text_id, position, word, _ in words.to_numpy()]
    return complete_words(words, "en", "the stimuli")
