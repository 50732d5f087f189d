"""The word table: made from running text, or checked and completed from a list of words."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import WORD_KEY, check_filled, check_key, row_error
from wordcost.core.languages import language_of
from wordcost.core.text import join_words, number_sentences, plain_spaces, word_spans
from wordcost.corpora.spacing import spaces_before
from wordcost.files.disk import read_bytes, read_text
from wordcost.files.source import Source, read_source

MAX_TEXT_BYTES = 100 * 2**20
MAX_WORD_LENGTH = 500
# The most spaces and line ends that stand between two words.
_WIDEST_GAP = 4
# Signs that a text in a language without spaces has not been divided into words.
_LONGEST_UNSPACED, _INNER_STOP = 8, "[\u3001\u3002\uff0c][\u3040-\u9fff]"
_TABLE_SUFFIXES = {".csv", ".tsv", ".xlsx", ".xls", ".parquet", ".rda", ".rdata", ".rds"}
_WORD_COLUMNS = [*WORD_KEY, "word"]
_COMPUTED = ("start", "end", "language", "sentence_position")


def split_words(
    texts: str | Sequence[str] | Mapping[str, str], *, language: str = "en", sentence_per_line: bool = False
) -> pd.DataFrame:
    """One row for each displayed word. Punctuation stays with its word.

    Args:
        texts: One string, in which a blank line separates texts; a list of texts; or texts by their `text_id`.
        language: The text's language, as a code such as `en` or `fr`.
        sentence_per_line: Whether each line is one sentence, whatever its punctuation.

    >>> split_words("It rained. We left.")[["position", "word", "sentence"]].values.tolist()
    [[1, 'It', 1], [2, 'rained.', 1], [3, 'We', 2], [4, 'left.', 2]]
    """
    rows = []
    for text_id, text in _named_texts(texts).items():
        parts = [line for line in map(plain_spaces, text.splitlines() if sentence_per_line else [text]) if line]
        found = [(line[a:b], number) for number, line in enumerate(parts, 1) for a, b in word_spans(line)]
        if not found:
            raise InputError(f"Text {text_id} has no words.", remedy="Remove it, or fill it in.")
        rows += [(str(text_id), position, word, number) for position, (word, number) in enumerate(found, 1)]
    if not rows:
        raise InputError("There are no words.", remedy="Give some text.")
    words = pd.DataFrame(rows, columns=[*_WORD_COLUMNS, "sentence"])
    if language_of(language).spaced:
        words["start"] = single_spaced_starts(words)
    elif words["word"].str.len().median() > _LONGEST_UNSPACED or words["word"].str.contains(_INNER_STOP).any():
        warn(
            f"{language_of(language).name} is written without spaces, so whole stretches of this text count as one "
            "word. Put spaces between its words, which a language model will not see, or give a table of words."
        )
    return complete_words(words if sentence_per_line else words.drop(columns="sentence"), language, "the text")


def _starts(words: pd.DataFrame, spaces: np.ndarray) -> pd.Series:
    """Each word's offset, given how many spaces stand before it. None stands before a text."""
    lengths, text_id = words["word"].str.len(), words["text_id"]
    return (lengths + spaces * text_id.duplicated()).groupby(text_id).cumsum() - lengths


def single_spaced_starts(words: pd.DataFrame) -> pd.Series:
    """Each word's offset if one space stood between any two."""
    return _starts(words, np.ones(len(words), dtype=int))


def _named_texts(texts: str | Sequence[str] | Mapping[str, str]) -> Mapping[Any, str]:
    if isinstance(texts, str):
        texts = [text for text in re.split(r"\n\s*\n", "\n".join(texts.splitlines())) if plain_spaces(text)]
    return texts if isinstance(texts, Mapping) else dict(enumerate(texts, 1))


def complete_words(words: pd.DataFrame, language: str, where: Path | str, gap_remedy: str = "") -> pd.DataFrame:
    """Check a table of `text_id`, `position` and `word`, and add offsets, sentences and the language."""
    check_key(words, WORD_KEY, where)
    if "word" not in words:
        raise InputError("There is no column 'word'.", remedy="Add the words as they were displayed.", path=where)
    words = words.assign(
        text_id=words["text_id"].astype("str"), word=words["word"].astype("str").fillna("").map(plain_spaces)
    )
    words = words.iloc[np.lexsort([words["position"], pd.factorize(words["text_id"])[0]])]
    lengths = words["word"].str.len()
    if (bad := (lengths == 0) | (lengths > MAX_WORD_LENGTH)).any():
        cause = f"A word is empty, or over {MAX_WORD_LENGTH} characters long."
        raise row_error(words, int(np.argmax(bad)), where, cause, "Separate words with spaces.")
    by_text = words.groupby("text_id", sort=False)
    expected = by_text.cumcount() + 1
    if (gap := words["position"] != expected).any():
        row = int(np.argmax(gap))
        cause = (
            f"Text {words['text_id'].iloc[row]} has position {words['position'].iloc[row]} where "
            f"{expected.iloc[row]} should come."
        )
        raise row_error(words, row, where, cause, f"Positions count from 1 through a text, with no gaps. {gap_remedy}")
    check_layout(words, where)
    if "start" in words and (overlap := _overlaps(words)).any():
        cause = "This word's start is not an offset at or after the end of the word before."
        raise row_error(
            words, int(np.argmax(overlap)), where, cause, "Count characters through the text, or drop start."
        )
    words = words.reset_index(drop=True)
    text_id, lengths = words["text_id"], words["word"].str.len()
    if "language" not in words:
        words["language"] = language
    if "start" not in words:
        spaces = [
            spaces_before(text["word"].tolist(), language_of(text["language"].iloc[0]))
            for _, text in words.groupby("text_id", sort=False)
        ]
        words.insert(words.columns.get_loc("language"), "start", _starts(words, np.concatenate(spaces)))
    if "sentence" in words:
        words["sentence"] = (words["sentence"] != words["sentence"].groupby(text_id).shift()).groupby(text_id).cumsum()
    else:
        texts = words.groupby("text_id", sort=False)
        words["sentence"] = np.concatenate(
            [number_sentences(t["word"].tolist(), t["language"].iloc[0]) for _, t in texts]
        )
    return words.assign(
        end=words["start"] + lengths, sentence_position=words.groupby(["text_id", "sentence"]).cumcount() + 1
    )


def wordless(places: pd.DataFrame, language: str) -> pd.DataFrame:
    """The word table of texts whose words are unknown, from their `text_id` and `position`. Each is one sentence.

    It has no column `word`, so that nothing can be computed from a spelling that was made up.
    """
    check_key(places, WORD_KEY, "the positions")
    places = places.iloc[np.lexsort([places["position"], pd.factorize(places["text_id"])[0]])].reset_index(drop=True)
    check_layout(places, "the positions")
    return places.astype({"text_id": "str"}).assign(language=language, sentence=1, sentence_position=places["position"])


def is_wordless(words: pd.DataFrame) -> bool:
    """Whether this is a table that `wordless` made."""
    return "word" not in words and "sentence_position" in words


def _overlaps(words: pd.DataFrame) -> pd.Series:
    starts = pd.to_numeric(words["start"], errors="coerce")
    return ~(starts >= (starts + words["word"].str.len()).groupby(words["text_id"]).shift(fill_value=0))


def check_layout(words: pd.DataFrame, where: Path | str) -> None:
    """Stop unless every word has each unit that any has, and each screen's words are together."""
    check_filled(words, words.columns.intersection(["sentence", "segment", "screen", "line"]), where)
    if "screen" in words:
        pages = words[["text_id", "screen"]]
        if (returns := pages.duplicated() & (pages != pages.shift()).any(axis=1)).any():
            cause = "This word is on a screen that an earlier word had already left."
            raise row_error(words, int(np.argmax(returns)), where, cause, "Number a text's screens in order.")


def texts_of(words: pd.DataFrame) -> pd.DataFrame:
    """The text table that a word table implies."""
    if "word" not in words:
        return words.filter(["text_id", "language"]).drop_duplicates("text_id")
    rows = [
        (text_id, join_words(text["word"].tolist(), text["start"].tolist()), text["language"].iloc[0])
        for text_id, text in words.groupby("text_id", sort=False)
    ]
    design = words.drop_duplicates("text_id").filter(["item", "condition"]).reset_index(drop=True)
    return pd.DataFrame(rows, columns=["text_id", "text", "language"]).join(design)


def sentences_of(words: pd.DataFrame, column: str = "word") -> list[list[str]]:
    """A word table's sentences, in its order."""
    sentences: list[list[str]] = []
    for word, position in zip(words[column].tolist(), words["sentence_position"].tolist(), strict=True):
        if position == 1:
            sentences.append([])
        sentences[-1].append(word)
    return sentences


def read_words(
    path: str | os.PathLike[str],
    *,
    language: str = "en",
    sentence_per_line: bool = False,
    encoding: str | None = None,
    region_mark: str | None = None,
) -> pd.DataFrame:
    """Read plain text, a table of `text_id`, `position` and `word`, or a table of `text_id` and `text`.

    Args:
        path: The file. A table's other columns are kept.
        language: The text's language, as a code such as `en` or `fr`.
        sentence_per_line: Whether each line is one sentence, whatever its punctuation.
        encoding: The file's encoding, if it is not UTF-8.
        region_mark: A string, such as `/`, that divides running text into numbered segments.

    >>> from pathlib import Path
    >>> _ = Path("items.txt").write_text("The dog / barked.", encoding="utf-8")
    >>> read_words("items.txt", region_mark="/")[["word", "segment"]].values.tolist()
    [['The', 1], ['dog', 1], ['barked.', 2]]
    """
    path = Path(path)
    if not _is_table(path, encoding):
        return _split(
            read_text(path, encoding=encoding, limit=MAX_TEXT_BYTES), path, language, sentence_per_line, region_mark
        )
    source = read_source(path, [*_WORD_COLUMNS, "text"], encoding=encoding)
    whole_texts = source.find("text") and not source.find("word")
    named = {"text_id": source.keys} | (
        {"text": source.labels} if whole_texts else {"position": source.integers, "word": source.labels}
    )
    # Fillers have no item or condition.
    units = {
        "sentence": source.labels,
        "item": source.identifiers,
        "condition": source.identifiers,
        "segment": source.labels,
    }
    named |= {name: read for name, read in units.items() if source.find(name)}
    named |= {name: source.numbers for name in ("screen", "line", "line_position") if source.find(name)}
    used = {source.find(name) for name in named}
    named |= {name: source.extra for name in source.cells if name not in used and name not in _COMPUTED}
    table = pd.DataFrame({name: read(name) for name, read in named.items()})
    if not whole_texts:
        return complete_words(_with_offsets(table, source), language, path)
    check_key(table, ["text_id"], path)
    words = _split(
        dict(zip(table["text_id"], table.pop("text"), strict=True)), path, language, sentence_per_line, region_mark
    )
    return words.merge(table.drop(columns=words.columns.drop("text_id"), errors="ignore"), on="text_id")


def _with_offsets(table: pd.DataFrame, source: Source) -> pd.DataFrame:
    """With the file's `start`, if it holds the words' offsets. In some files it is a time, or a place on screen."""
    if not source.find("start"):
        return table
    words = table.assign(start=pd.to_numeric(source.text("start"), errors="coerce")).sort_values(WORD_KEY)
    ends = words["start"] + words["word"].map(plain_spaces).str.len()
    gaps = words["start"] - ends.groupby(words["text_id"]).shift()
    if words["start"].notna().all() and gaps.dropna().isin(range(_WIDEST_GAP + 1)).all():
        return table.assign(start=_starts(words.assign(word=words["word"].map(plain_spaces)), (gaps > 0).to_numpy()))
    warn(
        f"The column start of {source.path.name} is left out, since it does not hold each word's offset in characters "
        "from the beginning of its text. The spaces between words are inferred."
    )
    return table


def _split(
    texts: str | dict[str, str], path: Path, language: str, sentence_per_line: bool, mark: str | None
) -> pd.DataFrame:
    try:
        named = _named_texts(texts)
        if mark is None:
            if len(named) > 1 and all("/" in text for text in named.values()):
                warn(
                    f"Every text in {path.name} has a /, which is read as text. If it marks regions, "
                    "give it as the region mark."
                )
            return split_words(named, language=language, sentence_per_line=sentence_per_line)
        unmarked = {text_id: text.replace(mark, " ") for text_id, text in named.items()}
        words = split_words(unmarked, language=language, sentence_per_line=sentence_per_line)
    except InputError as error:
        raise InputError(error.cause, remedy=error.remedy, path=path) from None
    segments = []
    for text_id, text in named.items():
        sizes = [
            len(word_spans(plain_spaces(part)))
            for part in text.strip().removeprefix(mark).removesuffix(mark).split(mark)
        ]
        if 0 in sizes or sum(sizes) != len(word_spans(plain_spaces(unmarked[text_id]))):
            cause = f"Text {text_id} has an empty region, or a mark between a word and its punctuation."
            raise InputError(cause, remedy=f"Put each {mark} between two words.", path=path)
        segments += np.repeat(np.arange(1, len(sizes) + 1), sizes).tolist()
    return words.assign(segment=segments)


def _is_table(path: Path, encoding: str | None) -> bool:
    if _TABLE_SUFFIXES & {suffix.lower() for suffix in path.suffixes}:
        return True
    if read_bytes(path, limit=MAX_TEXT_BYTES).startswith((b"PAR1", b"PK\x03\x04")):
        return True
    for line in read_text(path, encoding=encoding).split("\n", 20)[:20]:
        cells = {re.sub("[ .]", "_", cell.strip(' "').lower()) for cell in re.split("[\t,;]", line)}
        # Prose can name two of the columns, but not all that a table needs, each between separators.
        complete = cells >= set(_WORD_COLUMNS) or cells >= {"text_id", "text"}
        names = cells & {*_WORD_COLUMNS, "text"}
        spaced = {cell.strip('"').lower() for cell in line.split()} >= set(_WORD_COLUMNS)
        if complete or spaced or (len(names) > 1 and ("\t" in line or " " not in re.sub(" *[,;] *", "", line.strip()))):
            return True
    return False
