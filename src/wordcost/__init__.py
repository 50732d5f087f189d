"""From models of language and reading times to mixed models and a report. docs/python.md describes each name."""

import importlib
from typing import TYPE_CHECKING, Any

from wordcost.core.errors import (
    InputError,
    ModelError,
    StudyError,
    UnavailableError,
    WordcostError,
    WordcostWarning,
)
from wordcost.core.version import __version__

if TYPE_CHECKING:
    from wordcost.core.columns import Column
    from wordcost.corpora.corpus import Corpus
    from wordcost.corpora.registry import load_corpus, register_corpus
    from wordcost.corpora.words import read_words, split_words
    from wordcost.gaze.readings import measures
    from wordcost.models.fit.fitting import fit, fit_all
    from wordcost.models.fit.result import Fit
    from wordcost.models.inference.comparison import compare, holm
    from wordcost.models.inference.contributions import linearity, unique_contributions
    from wordcost.models.inference.held_out import held_out_gain
    from wordcost.models.inference.simulation import bootstrap, bootstrap_test, power
    from wordcost.predictors.registry import register_predictor, score
    from wordcost.study.pipeline import run
    from wordcost.study.results import Analysis, Results
    from wordcost.tools.grammar import explain_word, train_grammar
    from wordcost.tools.ngram import train_ngram
    from wordcost.tools.pronouns import evaluate_anaphora, explain_pronoun, pronoun_costs, train_anaphora
    from wordcost.tools.vectors import train_vectors

# Imported on first use, so that `wordcost --help` does not wait for pandas.
_HOMES = {
    "corpora.corpus": ("Corpus",),
    "corpora.registry": ("load_corpus", "register_corpus"),
    "corpora.words": ("read_words", "split_words"),
    "gaze.readings": ("measures",),
    "models.inference.comparison": ("compare", "holm"),
    "models.inference.contributions": ("linearity", "unique_contributions"),
    "models.fit.fitting": ("fit", "fit_all"),
    "models.inference.held_out": ("held_out_gain",),
    "models.fit.result": ("Fit",),
    "models.inference.simulation": ("bootstrap", "bootstrap_test", "power"),
    "tools.ngram": ("train_ngram",),
    "tools.grammar": ("explain_word", "train_grammar"),
    "tools.pronouns": ("evaluate_anaphora", "explain_pronoun", "pronoun_costs", "train_anaphora"),
    "tools.vectors": ("train_vectors",),
    "predictors.registry": ("register_predictor", "score"),
    "study.pipeline": ("run",),
    "study.results": ("Analysis", "Results"),
    "core.columns": ("Column",),
}

__all__ = [
    "Analysis",
    "Column",
    "Corpus",
    "Fit",
    "InputError",
    "ModelError",
    "Results",
    "StudyError",
    "UnavailableError",
    "WordcostError",
    "WordcostWarning",
    "__version__",
    "bootstrap",
    "bootstrap_test",
    "compare",
    "evaluate_anaphora",
    "explain_pronoun",
    "explain_word",
    "fit",
    "fit_all",
    "held_out_gain",
    "holm",
    "linearity",
    "load_corpus",
    "measures",
    "power",
    "pronoun_costs",
    "read_words",
    "register_corpus",
    "register_predictor",
    "run",
    "score",
    "split_words",
    "train_anaphora",
    "train_grammar",
    "train_ngram",
    "train_vectors",
    "unique_contributions",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"wordcost.{module}"), name)
    raise AttributeError(f"module 'wordcost' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
