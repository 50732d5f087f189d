"""What a study gives back to Python. Drawing is imported on first use, since plotnine is slow to load."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from wordcost.core.errors import StudyError, suggest
from wordcost.models.fit.result import Fit

MAX_SHADED_WORDS = 800
_SHOWN = [
    "name",
    "log_likelihood",
    "aic",
    "delta_aic",
    "against",
    "chi_square",
    "df",
    "p_holm",
    "converged",
    "singular",
]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """`table` holds the rows that were used, and `fits` the models by name. `to_dict` is its part of results.json."""

    table: pd.DataFrame
    fits: dict[str, Fit]
    _fields: dict[str, Any]
    _words: pd.DataFrame

    @property
    def id(self) -> str:
        """Corpus, region set and measure, as in `ucl-word-first_pass`."""
        return self._fields["id"]

    @property
    def comparison(self) -> pd.DataFrame:
        """One row for each model, tested against its reference."""
        return pd.DataFrame(self._fields["comparison"])

    @property
    def effects(self) -> pd.DataFrame:
        """Each tested predictor's effect, summed with its spill-over."""
        return pd.DataFrame(self._fields["effects"])

    @property
    def ledger(self) -> pd.DataFrame:
        """The excluded rows by reason."""
        return pd.DataFrame(self._fields["ledger"], columns=["reason", "rows"])

    @property
    def figures(self) -> dict[str, Any]:
        """Each figure of its report, by name, as a plotnine `ggplot`."""
        from wordcost.report.sections.figures import figures

        return {name: figure.plot for name, figure in figures(self.to_dict()).items()}

    def plot_text(self, predictor: str, *, text_id: str | None = None) -> Any:
        """A `ggplot` of a text, by default the first, with each word shaded by any predictor."""
        from wordcost.report.sections.figures import labelled
        from wordcost.report.sections.word_figures import shaded_text

        words = self._text(text_id, [predictor]).head(MAX_SHADED_WORDS)
        return labelled(shaded_text(self._fields, words, predictor), self._fields).plot

    def plot_sentence(self, predictors: Sequence[str], *, text_id: str | None = None, sentence: int = 1) -> Any:
        """A `ggplot` of one sentence's mean measure, word by word, above these predictors."""
        from wordcost.report.sections.figures import labelled
        from wordcost.report.sections.word_figures import sentence_profile

        names = [predictors] if isinstance(predictors, str) else list(dict.fromkeys(predictors))
        words = self._text(text_id, names)
        if not (chosen := words["sentence"] == sentence).any():
            numbers = f"{words['sentence'].min()} to {words['sentence'].max()}"
            raise StudyError(f"This text has no sentence {sentence!r}.", remedy=f"Give a number from {numbers}.")
        return labelled(sentence_profile(self._fields, words[chosen], names), self._fields).plot

    def _text(self, text_id: str | None, columns: list[str]) -> pd.DataFrame:
        known, texts = list(self._words.select_dtypes("number")), self._words["text_id"].astype("str")
        for name in columns:
            if name not in known:
                raise StudyError(f"The words have no values of {name!r}.", remedy=suggest(name, known))
        chosen = texts == (texts.iloc[0] if text_id is None else str(text_id))
        if not chosen.any():
            raise StudyError(f"There is no text {text_id!r}.", remedy=suggest(str(text_id), texts.unique()))
        return self._words[chosen]

    def to_dict(self) -> dict[str, Any]:
        """Every number of this analysis."""
        return self._fields | {"models": [{"name": name} | fit.to_dict() for name, fit in self.fits.items()]}

    def _repr_html_(self) -> str:
        from wordcost.report.formats.page import notebook_view

        return notebook_view({"analyses": [self.to_dict()], "corpora": [], "robustness": []})

    def __repr__(self) -> str:
        shown = self.comparison[_SHOWN].astype({"df": "Int64", "chi_square": float, "p_holm": float})
        table = shown.assign(against=shown["against"].fillna("")).to_string(
            index=False, na_rep="", float_format="{:.2f}".format, formatters={"p_holm": "{:.2g}".format}
        )
        label = " (simulated data)" * self._fields["simulated"]
        return (
            f"{self.id}{label}: "
            f"{len(self.table):,} of {self._fields['n_rows_read']:,} rows\n{table.replace('<NA>', '    ')}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A finished study: its `analyses`, and the `folder` that its report is in."""

    analyses: list[Analysis]
    folder: Path
    _fields: dict[str, Any]

    @property
    def robustness(self) -> pd.DataFrame:
        """One row for each specification of each curve."""
        labels = ("id", "corpus", "model", "against", "column")
        curves = self._fields["robustness"]
        return pd.DataFrame([{key: c[key] for key in labels} | row for c in curves for row in c["specifications"]])

    @property
    def figures(self) -> dict[str, Any]:
        """Every figure, under the name of its file, as a plotnine `ggplot`."""
        from wordcost.report.sections.figures import figures

        fields = self.to_dict()
        parts = [*fields["analyses"], *fields["robustness"]]
        return {f"{part['id']}-{name}": figure.plot for part in parts for name, figure in figures(part).items()}

    def to_dict(self) -> dict[str, Any]:
        """The content of results.json."""
        return self._fields | {"analyses": [analysis.to_dict() for analysis in self.analyses]}

    def _repr_html_(self) -> str:
        from wordcost.report.formats.page import notebook_view

        return notebook_view(self.to_dict())

    def __repr__(self) -> str:
        return "\n\n".join([*map(repr, self.analyses), f"Report: {self.folder / 'report.html'}"])
