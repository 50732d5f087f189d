"""Training the pronoun resolvers on gold chains, and scoring them against such chains."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from wordcost.anaphora.evaluation.challenges import is_challenge, read_snippets, score_snippets
from wordcost.anaphora.evaluation.scoring import Kind, Outcome, outcomes, summarise
from wordcost.anaphora.mentions.lexicon import load_lexicon
from wordcost.anaphora.resolvers import training
from wordcost.anaphora.resolvers.resolver import Resolver
from wordcost.annotation.documents import Document
from wordcost.catalogue.coreference import corpus_files
from wordcost.core.errors import InputError
from wordcost.core.options import Options, as_list, parse_options
from wordcost.core.storage import Name
from wordcost.files.header import check_output
from wordcost.predictors.coreference import warn_if_trained_on
from wordcost.predictors.knowledge.attention import for_training
from wordcost.predictors.knowledge.parsed import (
    corpus_named,
)
from wordcost.tools.pronouns import parsed_documents, pronoun_predictor


class _Training(Options):
    layers: int | None = Field(None, ge=1)


class _Scoring(Options):
    resolver: Kind = "entity"
    folds: int | None = Field(None, ge=2, le=100)


def train_anaphora(
    files: Sequence[Name],
    out: Name,
    *,
    language: str = "en",
    window: int = training.WINDOW,
    without: Sequence[str] = (),
    causality: Name | None = None,
    skip: Sequence[str] = (),
    encoding: str | None = None,
    neural: bool = False,
    language_model: str | None = None,
    layers: int | None = None,
) -> None:
    """Estimate both resolvers from documents with gold chains, and save them.

    Args:
        files: Files, folders or archives with gold chains, or the names of public corpora.
        out: The model file to write.
        language: `en` or `fr`.
        window: How many of the latest entities the entity model weighs.
        without: Groups of features to switch off, such as `syntax`.
        causality: A table of `verb` and `bias`, in place of the shipped norms of implicit causality.
        skip: The names of documents to leave out.
        encoding: The files' encoding, if it is not UTF-8.
        neural: Whether the entity model also weighs a language model's attention.
        language_model: That model's name or folder, if it is not the language's usual one.
        layers: How many of its first layers to use.

    >>> from pathlib import Path
    >>> from wordcost.demo.example import MATERIAL
    >>> stories = MATERIAL / "coreference-en.conllu"
    >>> train_anaphora([stories], "pronouns.json", skip=["1"])
    >>> Path("pronouns.json").exists()
    True
    """
    settings = pronoun_predictor({"window": window, "without": without, "causality": causality})
    if (language_model or layers is not None) and not neural:
        raise InputError("A language model and its layers are for a neural resolver.", remedy="Ask for neural too.")
    parse_options(_Training, {"layers": layers})
    corpora = list(map(corpus_named, as_list(files)))
    check_output(Path(out), [Path(corpus) for corpus in corpora])
    source = ", ".join(Path(corpus).name for corpus in corpora) + "".join(f", less {name}" for name in as_list(skip))
    documents = _gold(parsed_documents(corpora, language, encoding, as_list(skip)))
    lexicon = load_lexicon(language, settings.causality)
    attention = for_training(language, language_model, layers) if neural else None
    keys: dict[str, Any] = {"source": source, "window": window, "without": settings.without, "attention": attention}
    training.train(documents, lexicon, **keys).save(Path(out))


def _gold(documents: list[Document]) -> list[Document]:
    if not any(document.has_mentions for document in documents):
        raise InputError("These documents have no coreference.", remedy="Give files with gold mentions and chains.")
    return [document for document in documents if document.has_mentions]


def evaluate_anaphora(
    files: Sequence[Name],
    *,
    language: str = "en",
    model: Name | None = None,
    resolver: Kind = "entity",
    gold_chains: bool = False,
    incremental: bool = False,
    raw: bool = False,
    without: Sequence[str] = (),
    causality: Name | None = None,
    folds: int | None = None,
    encoding: str | None = None,
    neural: bool = False,
) -> dict[str, Any]:
    """Score a resolver against gold chains.

    Args:
        files: Files, folders or archives with gold chains, or the names of public corpora.
        language: `en` or `fr`.
        model: A file that `train_anaphora` wrote; by default the shipped model.
        resolver: Which of the two to score: `entity` or `pair`.
        gold_chains: Whether earlier mentions are grouped by the gold chains, and not by the resolver's own choices.
        incremental: Whether the resolver sees only the text up to each pronoun.
        raw: Whether mentions are detected in the raw text, and not taken from the annotation.
        without: Groups of features to switch off, such as `syntax`.
        causality: A table of `verb` and `bias`, in place of the shipped norms of implicit causality.
        folds: If given, cross-validate: each fold is scored by a model trained on the other documents.
        encoding: The files' encoding, if it is not UTF-8.
        neural: Whether to score the shipped model that reads with a language model.

    >>> from wordcost.demo.example import MATERIAL
    >>> stories = MATERIAL / "coreference-en.conllu"
    >>> evaluate_anaphora([stories])["accuracy"] > 0.5
    True
    """
    parse_options(_Scoring, {"resolver": resolver, "folds": folds})
    keys = {"model": model, "chains": "gold" if gold_chains else "own", "incremental": incremental, "without": without}
    reader = pronoun_predictor(keys | {"causality": causality, "neural": neural}).resolver(language, cached=True)
    if (raw and gold_chains) or (folds and model):
        cause = "Raw text has no gold chains." if raw and gold_chains else "Cross-validation trains its own models."
        raise InputError(cause, remedy="Drop one of the two options.")
    corpora = list(map(corpus_named, as_list(files)))
    about = {"resolver": resolver, "mode": reader.mode, "trained_on": reader.model.training.source}
    if tables := [path for corpus in corpora for path in corpus_files(corpus) if is_challenge(path)]:
        if len(tables) < len(corpora) or folds or gold_chains or (language, resolver) != ("en", "entity"):
            cause = "GAP and Winogender are scored apart from other corpora, by the English entity model as it is."
            raise InputError(cause, remedy="Drop the other files and options.")
        snippets = [snippet for path in tables for snippet in read_snippets(path)]
        return score_snippets(reader, snippets) | about | {"mentions": "detected"}
    documents = _gold(parsed_documents(corpora, language, encoding))
    if folds:
        results = _cross_validate(reader, documents, folds, resolver, raw)
        about |= {"trained_on": f"the other documents, in {folds} folds"}
    else:
        results = [one for document in documents for one in outcomes(reader, document, resolver, raw=raw)]
    if not any(one.anaphoric for one in results):
        raise InputError("No third-person pronoun here has an antecedent.", remedy="Check the files and the language.")
    n_seen = 0 if folds else warn_if_trained_on(reader.model, documents)
    return summarise(results) | about | {"mentions": "detected" if raw else "gold", "n_training_documents": n_seen}


def _cross_validate(reader: Resolver, documents: list[Document], folds: int, kind: Kind, raw: bool) -> list[Outcome]:
    if folds > len(documents):
        raise InputError(f"{len(documents)} documents cannot make {folds} folds.", remedy="Ask for fewer.")
    results: list[Outcome] = []
    attention = (reader.model.attention, reader.attend) if reader.model.attention and reader.attend else None
    for fold in range(folds):
        others = [document for i, document in enumerate(documents) if i % folds != fold]
        modes = [reader.mode] if kind == "entity" else []
        model = training.train(others, reader.lexicon, without=reader.without, modes=modes, attention=attention)
        trained = replace(reader, model=model)
        results += [one for document in documents[fold::folds] for one in outcomes(trained, document, kind, raw=raw)]
    return results
