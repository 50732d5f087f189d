"""What `show_text = false` asks of a model's terms, whose names would otherwise spell out words or people."""

from collections.abc import Iterable

import pandas as pd

from wordcost.core.columns import Variable
from wordcost.core.options import OptionError
from wordcost.models.formula.terms import Formula
from wordcost.study.data.join import WORD_FORM, Join

# More levels than this are words or people, not the conditions of a design.
_FEW_LEVELS = 20


def is_private(column: str, join: Join) -> bool:
    """Whether a column's values may be words or people."""
    values = join.column(column) if join.has(column) else join.over_words(column)
    named = join.variable(column).column in ("word", WORD_FORM, "participant")
    return named or (not pd.api.types.is_numeric_dtype(values) and values.nunique() > _FEW_LEVELS)


def check_private(formulas: Iterable[Formula], join: Join) -> None:
    """Stop at a fixed factor whose levels must not be shown."""
    for name in {
        name for formula in formulas for name in formula.variables if name not in formula.response.columns()
    } - {WORD_FORM}:
        if is_private(name, join):
            cause = f"With {name} as a fixed effect, its values would appear in the report."
            raise OptionError(cause, remedy="Make it a random effect, or set show_text = true.", keys=("show_text",))


def number_forms(rows: pd.DataFrame, formulas: Iterable[Formula]) -> pd.DataFrame:
    """The rows with each word form replaced by a number, unless a formula itself spells it."""
    columns = {name: rows[name].astype("str") for name in rows if Variable.named(name).column == WORD_FORM}
    written = " ".join(formula.text for formula in formulas)
    names = {
        form: form if f'"{form}"' in written or f"'{form}'" in written else f"[form {number}]"
        for number, form in enumerate(sorted({form for one in columns.values() for form in one.dropna().unique()}), 1)
    }
    levels = pd.CategoricalDtype(list(names.values()), ordered=True)
    return rows.assign(**{name: forms.map(names).astype(levels) for name, forms in columns.items()})
