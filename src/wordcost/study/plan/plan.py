"""What one analysis fits and tests."""

from dataclasses import dataclass, field, replace

from wordcost.core.columns import Column, Variable
from wordcost.core.measures import Measure
from wordcost.models.families import Family
from wordcost.models.fit.rows import needed_columns
from wordcost.models.formula.algebra import Term, variables_of
from wordcost.models.formula.terms import Formula
from wordcost.study.spec.settings import AnalysisOptions, Transform


@dataclass(frozen=True)
class Plan:
    """One measure's models, each with the one that is its reference.

    `tested` holds the terms that each adds to its reference, lags included. `indicators` are the terms that were added
    for predictors that apply to some words only. `of_words` are the columns that describe each word, and `units` those
    of the corpus by which readings can be grouped. `strict` is true from format 2 on. `design` holds the
    terms of a factorial design, which every model has. With `word_means`, each row is a region's mean over readers.

    A plan is made from the corpus, and then settled on its rows. Only then does it have its further random effects,
    and in `pairs` the two formulas of each test that has slopes of its own.
    """

    options: AnalysisOptions
    measure: Measure
    family: Family
    transform: Transform
    formulas: dict[str, Formula]
    references: dict[str, str]
    tested: dict[str, list[Term]]
    indicators: list[Term]
    columns: dict[str, Column]
    of_words: frozenset[str]
    units: tuple[str, ...]
    strict: bool
    word_means: bool = False
    design: list[Term] = field(default_factory=list)
    pairs: dict[tuple[str, str], dict[str, Formula]] = field(default_factory=dict)

    def predictors(self, model: str) -> list[Variable]:
        """The columns that a model adds, less the lags of those among them."""
        variables = variables_of(self.tested[model])
        return [variable for variable in variables if not variable.lag or Variable(variable.column) not in variables]

    def pair(self, model: str, against: str) -> dict[str, Formula]:
        """The formulas of two models, as their test fits them."""
        return self.pairs.get((model, against)) or {name: self.formulas[name] for name in (against, model)}

    def only(self, model: str) -> "Plan":
        """Just one model and its reference."""
        formulas, references = self.pair(model, self.references[model]), {model: self.references[model]}
        return replace(self, formulas=formulas, references=references, tested={model: self.tested[model]})

    @property
    def needed(self) -> list[str]:
        """The columns in which a reading must have a value."""
        items = ["item"] if "item" in self.units and (self.options.item_slopes or self.options.add_intercepts) else []
        return list(dict.fromkeys([*needed_columns(list(self.formulas.values())), *items]))


def directly_nested(nested: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Of pairs of a model and one inside it, those with no other model between."""
    known = set(nested)
    return [(a, c) for a, c in nested if not any(first == a and (b, c) in known for first, b in nested)]
