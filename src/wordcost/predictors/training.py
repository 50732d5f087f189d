"""What the predictors that are trained on the spot share: their texts and trees, and the check of the language."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd
from pydantic import BeforeValidator

from wordcost.annotation.cleaning import clean_tree, displayed_words, language_of
from wordcost.annotation.treebank import SUFFIXES, read_treebank
from wordcost.annotation.trees import Sentence
from wordcost.catalogue.treebanks import Treebanks, treebank_path
from wordcost.core.errors import InputError
from wordcost.core.options import ExistingPath, Options, as_list
from wordcost.core.storage import digest, digest_file
from wordcost.corpora.words import MAX_TEXT_BYTES, read_words, sentences_of
from wordcost.files.archive import read_members
from wordcost.files.disk import check_size


class TrainingText(Options):
    """`train` names text files, and `treebank` trees whose words count as text."""

    train: Annotated[list[ExistingPath], BeforeValidator(as_list)] = []
    treebank: Treebanks = []

    def training_versions(self) -> dict[str, str]:
        """The checksums of the files."""
        for path in self.train:
            check_size(path, limit=MAX_TEXT_BYTES)
        files = {f"{i}. {path.name}": digest_file(path) for i, path in enumerate(self.train, 1)}
        return files | treebank_versions(self.treebank)

    def training_sentences(self, language: str) -> list[list[str]]:
        """The sentences, as displayed words."""
        sentences = read_sentences(self.train, language)
        if trees := read_trees(self.treebank):
            if language_of(trees) != language:
                cause = f"The treebank is in {language_of(trees)}, and the text is in {language}."
                raise InputError(cause, remedy="Use a treebank in the text's language.")
            sentences += [displayed_words(tree) for one in trees if (tree := clean_tree(one, language))]
        return sentences


def read_sentences(
    paths: Sequence[Path], language: str, sentence_per_line: bool = False, encoding: str | None = None
) -> list[list[str]]:
    """The sentences of text files."""
    tables = (read_words(p, language=language, sentence_per_line=sentence_per_line, encoding=encoding) for p in paths)
    return [sentence for words in tables for sentence in sentences_of(words)]


def read_trees(treebanks: Sequence[str | Path], encoding: str | None = None) -> list[Sentence]:
    """The trees of several treebanks, which must be in one language."""
    parts = [read_treebank(treebank_path(one), encoding) for one in treebanks]
    if len(set(map(language_of, parts))) > 1:
        raise InputError("Some of these trees have French labels, and some do not.", remedy="Keep to one language.")
    return [sentence for part in parts for sentence in part]


def treebank_versions(treebanks: Sequence[str | Path]) -> dict[str, str]:
    """A checksum of each treebank's files."""
    return {
        f"treebank {i}. {Path(one).name}": digest(*(data for _, data in read_members(treebank_path(one), SUFFIXES)))
        for i, one in enumerate(treebanks, 1)
    }


def check_language(words: pd.DataFrame, expected: str | None, model: str, path: Path | None) -> str:
    """The words' one language. Stops unless it is the model's, where the model has one."""
    language, *others = words["language"].unique()
    if others or expected not in (None, language):
        raise InputError(
            f"The {model} is for {expected or 'one language'}, and the text is in {', '.join([language, *others])}.",
            remedy="Set the text's language, or use another model.",
            path=path,
        )
    return language
