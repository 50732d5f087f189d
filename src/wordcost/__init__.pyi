from .core.columns import Column
from .core.errors import InputError, ModelError, StudyError, UnavailableError, WordcostError, WordcostWarning
from .corpora.corpus import Corpus
from .corpora.raw.reading import read_raw
from .corpora.registry import load_corpus, register_corpus
from .corpora.words import read_words, split_words
from .gaze.lines.assigning import assign_lines
from .gaze.readings import measures
from .models.bayes.posterior import posterior
from .models.fit.effects import Effect
from .models.fit.fitting import fit, fit_all
from .models.fit.result import Fit
from .models.inference.bootstrap import bootstrap, bootstrap_test
from .models.inference.comparison import compare, holm
from .models.inference.contributions import linearity, unique_contributions
from .models.inference.held_out import held_out_gain
from .models.inference.power import power
from .models.inference.profile import profile
from .models.pooling.pooled import Pooled, pool
from .predictors.registry import register_predictor, score
from .report.scanpaths import draw_lines
from .study.archive.packing import archive
from .study.pipeline import run
from .study.results import Analysis, Results
from .tools.continuations import next_words
from .tools.grammar import explain_word, train_grammar
from .tools.matching import match_items
from .tools.ngram import train_ngram
from .tools.paraphrases import (
    acquire_paraphrases,
    evaluate_paraphrases,
    lexical_variation,
    pair_sentences,
    train_paraphrases,
    word_alternatives,
)
from .tools.power import power_curve
from .tools.pronouns import explain_pronoun, pronoun_costs
from .tools.resolvers import evaluate_anaphora, train_anaphora
from .tools.vectors import train_vectors
from .version import __version__

__all__ = [
    "Analysis",
    "Column",
    "Corpus",
    "Effect",
    "Fit",
    "InputError",
    "ModelError",
    "Pooled",
    "Results",
    "StudyError",
    "UnavailableError",
    "WordcostError",
    "WordcostWarning",
    "__version__",
    "acquire_paraphrases",
    "archive",
    "assign_lines",
    "bootstrap",
    "bootstrap_test",
    "compare",
    "draw_lines",
    "evaluate_anaphora",
    "evaluate_paraphrases",
    "explain_pronoun",
    "explain_word",
    "fit",
    "fit_all",
    "held_out_gain",
    "holm",
    "lexical_variation",
    "linearity",
    "load_corpus",
    "match_items",
    "measures",
    "next_words",
    "pair_sentences",
    "pool",
    "posterior",
    "power",
    "power_curve",
    "profile",
    "pronoun_costs",
    "read_raw",
    "read_words",
    "register_corpus",
    "register_predictor",
    "run",
    "score",
    "split_words",
    "train_anaphora",
    "train_grammar",
    "train_ngram",
    "train_paraphrases",
    "train_vectors",
    "unique_contributions",
    "word_alternatives",
]
