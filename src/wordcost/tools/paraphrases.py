"""Paraphrases outside a study: sentence pairs, acquisition, training, evaluation, and a text's alternatives."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from wordcost.core.errors import InputError
from wordcost.core.options import Options, as_list, parse_options
from wordcost.core.storage import Name, at_home
from wordcost.corpora.words import complete_words, read_words
from wordcost.files.header import check_output
from wordcost.language.networks.hub import resolve_model
from wordcost.paraphrase.meaning.typology import CONTRAST
from wordcost.paraphrase.pairs import selection
from wordcost.paraphrase.pairs.gold import read_gold, read_pairs, usable
from wordcost.paraphrase.resources.finding import Resources, find_resources
from wordcost.paraphrase.systems.edits import RESTARTS
from wordcost.paraphrase.systems.embeddings import Encoder
from wordcost.paraphrase.validation import acquisition, evaluation
from wordcost.paraphrase.validation.model import Model, load_model, shipped_path, train_model
from wordcost.paraphrase.variation.counts import Counts, count_phrases, write_counts
from wordcost.predictors.paraphrase import ParaphrasePredictor
from wordcost.predictors.registry import score


class _Numbers(Options):
    limit: int | None = Field(None, ge=1)
    folds: int | None = Field(None, ge=2, le=100)
    restarts: int = Field(RESTARTS, ge=0, le=10_000)
    seed: int = Field(0, ge=0, lt=2**32)


def pair_sentences(
    files: Sequence[Name],
    *,
    corpus_type: str | None = None,
    language: str = "en",
    limit: int | None = None,
    min_distance: float = selection.MIN_DISTANCE,
    max_distance: float | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Choose pairs of sentences that say the same thing. Gives `pair_id`, `source`, `target` and `distance`.

    Args:
        files: Files that match line by line, one table of `group` and `text`, or two subtitle files.
        corpus_type: `text`, `scene`, `event` or `speech`. By default subtitles are speech, and the rest is text.
        language: `en` or `fr`.
        limit: How many pairs to keep.
        min_distance: The least edit distance in words, as a share of the longer sentence.
        max_distance: The greatest; by default 1, or 0.8 for speech.
        encoding: The files' encoding, if it is not UTF-8.

    >>> from pathlib import Path
    >>> _ = Path("a.txt").write_text("The big dog slept."), Path("b.txt").write_text("The large dog slept.")
    >>> pair_sentences(["a.txt", "b.txt"])["distance"].tolist()
    [0.25]
    """
    parse_options(_Numbers, {"limit": limit})
    paths = _paths(files)
    kind = corpus_type or ("speech" if {".srt", ".vtt"} & set(map(str.lower, paths[0].suffixes)) else "text")
    groups = selection.read_groups(paths, kind, language, encoding)
    chosen = selection.choose_pairs(groups, kind, language, min_distance=min_distance, max_distance=max_distance)
    return pd.DataFrame(chosen[:limit])


def acquire_paraphrases(
    pairs: pd.DataFrame | Name,
    *,
    language: str = "en",
    model: Name | None = None,
    tokenised: bool = False,
    paper: bool = False,
    contrasts: bool = False,
    counts: Name | None = None,
    embeddings: str | None = None,
    resources: Mapping[str, Name] | None = None,
    catalogue: bool = True,
    encoding: str | None = None,
) -> pd.DataFrame:
    """A row for each paraphrase in some pairs of sentences, with its place, its probability and its type.

    Args:
        pairs: A table of `pair_id`, `source` and `target`, or its file.
        language: `en` or `fr`.
        model: A file that `train_paraphrases` wrote; by default the shipped model.
        tokenised: Whether to split the sentences on spaces only.
        paper: Whether to use the validator of Bouamor, Max & Vilnat.
        contrasts: Whether to list the phrases that contrast too, with the type `contrast`.
        counts: A file in which to save the counts that `lexical_variation` needs.
        embeddings: An encoder's name or folder, to add the fifth system.
        resources: Files of your own choosing, by the resource's name.
        catalogue: Whether to use the catalogue's resources that are on this computer too.
        encoding: The file's encoding, if it is not UTF-8.

    >>> import pandas as pd
    >>> sentences = {"source": "A big dog came on Monday.", "target": "A large dog came on Friday."}
    >>> pairs = pd.DataFrame({"pair_id": [1], **sentences})
    >>> acquire_paraphrases(pairs, catalogue=False)[["source_phrase", "target_phrase"]].to_numpy().tolist()
    [['big', 'large']]
    """
    table = pairs if isinstance(pairs, pd.DataFrame) else at_home(pairs)
    if counts:
        inputs = [table] if isinstance(table, Path) else []
        check_output(at_home(counts), [*inputs, at_home(model or shipped_path())])
    sentences = read_pairs(table, language, tokenised=tokenised, encoding=encoding)
    trained, encoder = _model(model, embeddings, language), _encoder(embeddings)
    found, rows, counted = _resources(language, resources, catalogue), list[tuple[Any, ...]](), Counts()
    for block in acquisition.acquire(sentences, found, trained, encoder=encoder, paper=paper):
        rows += block.rows()
        counted.update(count_phrases(block) if counts else ())
    if counts:
        write_counts(counted, language, at_home(counts))
    acquired = pd.DataFrame(rows, columns=acquisition.COLUMNS)
    return acquired if contrasts else acquired[acquired["type"] != CONTRAST].reset_index(drop=True)


def train_paraphrases(
    files: Sequence[Name],
    out: Name,
    *,
    language: str = "en",
    embeddings: str | None = None,
    resources: Mapping[str, Name] | None = None,
    catalogue: bool = True,
    restarts: int = RESTARTS,
    seed: int = 0,
    encoding: str | None = None,
) -> None:
    """Tune the edits and train the validators on sentence pairs whose words are linked, and save them.

    Args:
        files: The gold files.
        out: The model file to write.
        language: `en` or `fr`.
        embeddings: An encoder's name or folder, to add the fifth system.
        resources: Files of your own choosing, by the resource's name.
        catalogue: Whether to use the catalogue's resources that are on this computer too.
        restarts: How many random restarts to make in tuning the edits.
        seed: The same seed gives the same model.
        encoding: The files' encoding, if it is not UTF-8.

    >>> train_paraphrases(["absent.tsv"], "model.json", catalogue=False)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    wordcost.core.errors.InputError: absent.tsv...
    """
    parse_options(_Numbers, {"restarts": restarts, "seed": seed})
    check_output(at_home(out), paths := _paths(files))
    found = _resources(language, resources, catalogue)
    gold, names = evaluation.read_training(paths, language, encoding)
    trained = train_model(gold, found, trained_on=names, encoder=_encoder(embeddings), restarts=restarts, seed=seed)
    trained.save(at_home(out))


def evaluate_paraphrases(
    gold: Name,
    *,
    train: Sequence[Name] = (),
    folds: int | None = None,
    model: Name | None = None,
    language: str = "en",
    embeddings: str | None = None,
    resources: Mapping[str, Name] | None = None,
    catalogue: bool = True,
    restarts: int = RESTARTS,
    seed: int = 0,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Score every system, and both validators, against gold links.

    Args:
        gold: A file of sentence pairs whose words are linked.
        train: Other such files, to train on first.
        folds: If given, cross-validate. The files of `train` are added to every fold.
        model: A file that `train_paraphrases` wrote; by default the shipped model.
        language: `en` or `fr`.
        embeddings: An encoder's name or folder, to add the fifth system.
        resources: Files of your own choosing, by the resource's name.
        catalogue: Whether to use the catalogue's resources that are on this computer too.
        restarts: How many random restarts to make in tuning the edits.
        seed: The same seed gives the same scores.
        encoding: The files' encoding, if it is not UTF-8.

    >>> from pathlib import Path
    >>> _ = Path("gold.csv").write_text("pair_id,source,target,sure\\n1,a big dog,a large dog,0-0 1-1 2-2")
    >>> evaluate_paraphrases("gold.csv", catalogue=False)["systems"]["combined"]["atomic"]["f1"]
    1.0
    """
    parse_options(_Numbers, {"folds": folds, "restarts": restarts, "seed": seed})
    if model and (train or folds):
        raise InputError("The model is already trained.", remedy="Leave it out, or leave out training and folds.")
    pairs = usable(read_gold(at_home(gold), encoding))
    found, encoder = _resources(language, resources, catalogue), _encoder(embeddings)
    if train or folds:
        extra = evaluation.read_training(_paths(train) if train else [], language, encoding)[0]
        keys: dict[str, Any] = {"folds": folds, "restarts": restarts, "seed": seed}
        result = evaluation.evaluate_training(pairs, extra, found, encoder=encoder, **keys)
    else:
        result = evaluation.evaluate_model(pairs, found, _model(model, embeddings, language), encoder)
    return result | {"resources": list(found.paths)}


def lexical_variation(words: pd.DataFrame | Name, *, language: str | None = None, **keys: Any) -> pd.DataFrame:
    """The word table with the columns of lexical variation, whose names start with `paraphrase_`.

    Args:
        words: A word table, as `split_words` and `read_words` give it; or a file of text.
        language: `en` or `fr`. By default it is the word table's, or English.
        **keys: Those of a study's predictor of the kind `paraphrase`.

    >>> from pathlib import Path
    >>> from wordcost import split_words
    >>> _ = Path("counts.csv").write_text("phrase,wording,count\\nbig,big,5\\nbig,large,5\\ndog,dog,9")
    >>> lexical_variation(split_words("big dogs"), counts="counts.csv", catalogue=False)["paraphrase_entropy"].tolist()
    [1.0, 0.0]
    """
    return score(_words(words, language), {"paraphrase": {**keys, "kind": "paraphrase"}}, lexical=False)


def word_alternatives(words: pd.DataFrame | Name, *, language: str | None = None, **keys: Any) -> pd.DataFrame:
    """A row for each alternative that counts for a word: `alternative`, its `share` of occurrences, and its `fit`.

    Args:
        words: A word table, as `split_words` and `read_words` give it; or a file of text.
        language: `en` or `fr`. By default it is the word table's, or English.
        **keys: Those of a study's predictor of the kind `paraphrase`.

    >>> from pathlib import Path
    >>> from wordcost import split_words
    >>> _ = Path("counts.csv").write_text("phrase,wording,count\\nboat,boat,5\\nboat,ship,5")
    >>> keys = {"counts": "counts.csv", "catalogue": False, "in_context": True}
    >>> word_alternatives(split_words("The boats."), **keys)["alternative"].tolist()
    ['ships.']
    """
    return parse_options(ParaphrasePredictor, keys).alternatives(_words(words, language))


def _words(words: pd.DataFrame | Name, language: str | None) -> pd.DataFrame:
    if not isinstance(words, pd.DataFrame):
        return read_words(words, language=language or "en")
    return complete_words(words.assign(language=language) if language else words, "en", "the words")


def _paths(files: Sequence[Name]) -> list[Path]:
    if not (paths := list(map(at_home, as_list(files)))):
        raise InputError("No file is named.", remedy="Name at least one.")
    return paths


def _resources(language: str, given: Mapping[str, Name] | None, catalogue: bool) -> Resources:
    return find_resources(language, {name: at_home(path) for name, path in (given or {}).items()}, catalogue=catalogue)


def _encoder(name: str | None) -> Encoder | None:
    return Encoder(**vars(resolve_model(str(name)))) if name else None


def _model(path: Name | None, embeddings: str | None, language: str) -> Model:
    return load_model(at_home(path) if path else shipped_path(embeddings and str(embeddings), language))
