"""The one way in which tables are read: as text first, then column by column as what it should hold."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from wordcost.core.errors import InputError, suggest, warn
from wordcost.files.delimited import long_cells, split_evenly, split_rows
from wordcost.files.dialect import standardise
from wordcost.files.disk import decode, read_bytes
from wordcost.files.grid import assemble
from wordcost.files.header_names import header_key
from wordcost.files.parquet import parquet_cells
from wordcost.files.r_data import is_r_data, r_cells
from wordcost.files.recognition import naming_raw
from wordcost.files.workbook import Stored, workbook_cells

# "." is how EyeLink's Data Viewer and SPSS write a missing number.
MISSING_MARKS = ["", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", ".", "-"]
# These also name a condition: no load, no prime.
_ALSO_LEVELS = ["none", "-"]
_FEW_LEVELS = 6
_FLAGS = dict.fromkeys(["true", "t", "yes", "vrai", "oui"], "1") | dict.fromkeys(
    ["false", "f", "no", "faux", "non"], "0"
)
_BLINKS = _FLAGS | {"before": "1", "after": "1", "both": "1", "none": "0", "-": "0"}
_PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
# Not a raw string, since Arrow's regular expressions have no \u.
_NUMBER_LIKE = "[-+−(]?[0-9.,][0-9.,' \xa0\u202f]*(?:[eE][+-]?[0-9]+)?(?:[)%-]|[ \xa0\u202f]?ms)?"
_GROUPS = " '\xa0\u202f"


@dataclass(frozen=True)
class Source:
    """A table as it was saved: text cells, indexed by the line that each row came from.

    `stored` says how a workbook held each cell, and `orders` how Parquet or R ordered each category's levels.
    With `bare_na`, the file quotes its text as R does, and every `NA` in it is unquoted, and so missing.
    """

    path: Path
    cells: pd.DataFrame
    decimal: str | None = None
    semicolons: bool = False
    stored: pd.DataFrame | None = None
    orders: Mapping[str, list[str]] = field(default_factory=dict)
    bare_na: bool = False

    def error(self, cause: str, remedy: str, line: int | None = None) -> InputError:
        """An error that points into this file."""
        return naming_raw(InputError(cause, remedy=remedy, path=self.path, line=line), self.path)

    def without(self, headers: list[str]) -> "Source":
        """The same table less some columns."""
        return replace(self, cells=self.cells.drop(columns=headers))

    def only(self, rows: pd.Series) -> "Source":
        """The same table with just the marked rows."""
        return replace(self, cells=self.cells[rows], stored=None if self.stored is None else self.stored[rows])

    def find(self, name: str) -> str | None:
        """The header that `name` stands for: itself, or the only one that differs in case or spaces alone."""
        if name in self.cells:
            return name
        alike = [header for header in self.cells if header_key(header) == header_key(name)]
        return alike[0] if len(alike) == 1 else None

    def text(self, name: str) -> pd.Series:
        """A column exactly as written. `NA` and `007` stay as they are."""
        header = self.find(name)
        if header is None:
            raise self.error(f"There is no column {name!r}.", suggest(name, self.cells.columns))
        return self.cells[header]

    def labels(self, name: str) -> pd.Series:
        """A column of identifiers or words, none of which may be empty."""
        values = self.text(name)
        self.refuse(name, values == "", "cannot be empty", "Fill it in, or remove the row.")
        self.check_not_retyped(name)
        return values

    def check_not_retyped(self, name: str) -> None:
        """Stop if, in a column of text, a spreadsheet has turned `true`, `50%` or `1/2` into something else."""
        values = self.text(name)
        if self.stored is None:
            return
        stored = self.stored[values.name]
        n_texts = ((stored == Stored.TEXT) & ~looks_numeric(values) & (values != "")).sum()
        if not n_texts or n_texts < (stored > Stored.WHOLE).sum() / 2:
            return
        remedy = "Format the column as Text, and type such cells again."
        problem = "is what Excel made of the text that was typed there"
        self.refuse(name, stored >= Stored.FORMATTED_FRACTION, problem, remedy)
        if (fractions := stored == Stored.FRACTION).any():
            warn(
                f"In column {name!r}, Excel holds {fractions.sum():,} cells as decimal numbers, the first on line "
                f"{fractions.idxmax()}, so 3.10 is read as 3.1. {remedy}"
            )

    def identifiers(self, name: str) -> pd.Series:
        """A column that names participants, texts or groups, as text, with NaN where it has none.

        `007` is not `7`, but `7.0` is where both forms occur, as they do once tables with gaps have been joined.
        """
        self.check_not_retyped(name)
        values = self._present(name)
        spellings = pd.Series(values.dropna().unique(), dtype="str")
        fractions = spellings[spellings.str.fullmatch(r"-?[0-9]+[.,][0-9]+")]
        if len(fractions) and fractions.str.contains("[.,]0$").all() and spellings.str.fullmatch("-?[0-9]+").any():
            values = values.replace(dict(zip(fractions, fractions.str[:-2], strict=True)))
        return self._ordered(name, values)

    def keys(self, name: str) -> pd.Series:
        """A column of identifiers, none of which may be missing."""
        values = self.identifiers(name)
        self.refuse(name, self.text(name) == "", "cannot be empty", "Fill it in, or remove the row.")
        self.refuse(name, values.isna(), "marks a missing value", "Fill it in, or remove the row.")
        return values.astype("str")

    def levels(self, name: str) -> pd.Series:
        """A column that is known to be a factor. `None` and `-` are levels, and `1.10` is not `1.1`.

        Its levels are numbers, or true and false, if nothing is lost by that, so that they sort as such.
        """
        values = self.identifiers(name)
        spellings = pd.Series(values.dropna().unique(), dtype="str")
        if values.dtype == "category" or _is_missing(spellings).any():
            return values
        typed = self.extra(name)
        if typed.dtype == "boolean" or (typed.dtype == float and typed.nunique() == len(spellings)):
            return typed
        return values

    def _present(self, name: str) -> pd.Series:
        """The text, less the marks that can only mean missing: among words, `NA` and `null` may be meant."""
        values = self.text(name)
        spellings = pd.Series(values.unique(), dtype="str")
        marks = spellings[_is_missing(spellings) & ~spellings.str.lower().isin(_ALSO_LEVELS)]
        others = spellings[~_is_missing(spellings)]
        if values.name not in self.orders and len(others) and (looks_numeric(others) | _is_truth(others)).all():
            return values.mask(values.isin(marks))
        return values.mask(values.isin(["", "NA"] if self.bare_na else [""]))

    def _ordered(self, name: str, values: pd.Series) -> pd.Series:
        order = self.orders.get(self.find(name) or name, [])
        seen = set(values.dropna().unique()) if order else set()
        if not seen or not seen <= set(order):
            return values
        return values.astype(pd.CategoricalDtype([level for level in order if level in seen]))

    def numbers(self, name: str) -> pd.Series:
        """A column of numbers, with NaN where one is missing."""
        text = self.text(name)
        if self.stored is not None and not self.decimal:
            rest = self._without_fractions
            return rest.numbers(name).fillna(text[text != rest.text(name)].astype(float))
        codes, spellings = pd.factorize(text)
        values = self._parse(name, pd.Series(spellings))
        bad = np.isnan(values) & ~_is_missing(pd.Series(spellings)).to_numpy() | np.isinf(values)
        self.refuse(name, bad[codes], "is not a number", "Correct it, or leave the cell empty.")
        return pd.Series(values[codes], index=self.cells.index)

    @cached_property
    def _without_fractions(self) -> "Source":
        """A workbook's true numbers are exact, and say nothing of the decimal mark in those that it holds as text."""
        assert self.stored is not None
        exact = self.stored[self.cells.columns].isin([Stored.FRACTION, Stored.FORMATTED_FRACTION])
        return replace(self, cells=self.cells.mask(exact, ""), stored=None)

    def integers(self, name: str) -> pd.Series:
        """A column of whole numbers, none of which may be missing."""
        values = self.numbers(name)
        bad = (values % 1 != 0) | (values.abs() > 2**53)
        self.refuse(name, bad, "is not a whole number", "Correct it, or remove the row.")
        return values.astype("int64")

    def flags(self, name: str) -> pd.Series:
        """A column of numbers in which yes and no are 1 and 0."""
        return self._coded(name, _FLAGS)

    def blinks(self, name: str) -> pd.Series:
        """A column of yes and no, in which a blink may be marked by its side of the fixation, and `none` is no."""
        return self._coded(name, _BLINKS)

    def _coded(self, name: str, words: dict[str, str]) -> pd.Series:
        values = self.text(name)
        codes, spellings = pd.factorize(values)
        digits = spellings.map(lambda spelling: words.get(spelling.lower(), spelling)).take(codes)
        return replace(self, cells=self.cells.assign(**{values.name: digits})).numbers(name)

    def typed(self, name: str) -> pd.Series:
        """Numbers if most cells are, so that one slip stops the run and never makes a factor; else text."""
        values = self.text(name)
        if values.name in self.orders:
            return self._ordered(name, self._present(name))
        present = values[~_is_missing(values)]
        if len(present) and _is_truth(present).all():
            return values.str.upper().map({"TRUE": True, "FALSE": False}).astype("boolean")
        numeric = looks_numeric(present)
        if present.empty or (numeric.mean() > 0.5 and present[numeric].nunique() > 1) or numeric.all():
            return self.numbers(name)
        return self._present(name)

    def extra(self, name: str) -> pd.Series:
        """A column that nothing has asked for yet: numbers if they all are, and otherwise its text."""
        spellings = pd.Series(self.text(name).unique(), dtype="str")
        others = spellings[~_is_missing(spellings)]
        # Beside a few values, None is likely a condition. Beside 0 and 1 it is the gap in a measure.
        is_design = (
            spellings.str.lower().isin(_ALSO_LEVELS).any()
            and len(others) <= _FEW_LEVELS
            and not others.str.fullmatch("[01](?:[.,]0)?").all()
        )
        if not is_design and not spellings.str.match("0[0-9]").any():
            try:
                return self.typed(name)
            except InputError:
                pass  # A formula that uses it as a factor is stopped, with the value at fault.
        return self._ordered(name, self._present(name))

    def refuse(self, name: str, bad: pd.Series | np.ndarray, problem: str, remedy: str) -> None:
        """Stop at the first row marked as bad."""
        if bad.any():
            row = int(np.argmax(bad))
            value = self.text(name).iloc[row]
            shown = f"The value {value[:60]!r}" if value else "A cell"
            raise self.error(f"{shown} in column {name!r} {problem}.", remedy, self.cells.index[row])

    def _parse(self, name: str, spellings: pd.Series) -> np.ndarray:
        mark = self.decimal or self._decimal_mark(name, spellings)
        groups = f"[{_GROUPS}{',' if mark == '.' else '.'}]"
        text = spellings.str.replace("−", "-")
        grouped = text.str.fullmatch(rf"[+-]?[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{3}})+(?:[{mark}][0-9]*)?")
        text = text.mask(grouped, text.str.replace(groups, "", regex=True))
        if mark == ",":
            text = text.mask(text.str.contains(".", regex=False), "").str.replace(",", ".")
        plain = pa.array(text.where(text.str.fullmatch(_PLAIN), "nan"))
        return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def _decimal_mark(self, name: str, spellings: pd.Series) -> str:
        for mark in ".,":
            if _proves(spellings, mark):
                return mark
        doubtful = spellings[spellings.str.fullmatch(r"[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}")]
        if doubtful.empty:
            return "."
        numeric = [
            values for _, values in self.cells.head(5000).items() if (looks_numeric(values) | _is_missing(values)).all()
        ]
        proven = [mark for mark in ".," if any(_proves(values, mark) for values in numeric)]
        # Among whole numbers, 1.250 is as likely to be over a thousand.
        among_whole = spellings.str.fullmatch("[+-]?[0-9]{2,3}").sum() > len(doubtful)
        if len(proven) == 1 and (among_whole or doubtful.str.contains(proven[0], regex=False).all()):
            return proven[0]
        if proven or self.semicolons or among_whole or doubtful.str.contains(",").any():
            self.refuse(
                name,
                self.text(name).isin(doubtful),
                "may have a decimal mark or a thousands separator",
                'Say which is the decimal mark with the decimal option ("." or ",").',
            )
        return "."


def looks_numeric(values: pd.Series) -> pd.Series:
    """Which texts were surely meant as numbers, whether or not they can be read as such."""
    return values.str.fullmatch(_NUMBER_LIKE)


def _is_truth(values: pd.Series) -> pd.Series:
    return values.str.upper().isin(["TRUE", "FALSE"])


def _is_missing(values: pd.Series) -> pd.Series:
    return values.str.lower().isin(MISSING_MARKS)


def _proves(spellings: pd.Series, mark: str) -> bool:
    """Whether some number can only be read with this decimal mark."""
    other = "," if mark == "." else "."
    after = rf"[{mark}](?:[0-9]{{1,2}}|[0-9]{{4,}}|[0-9]+[eE][+-]?[0-9]+)"
    before = rf"(?:0?|[0-9]{{4,}}|[0-9]+(?:[{other}{_GROUPS}][0-9]{{3}})+)[{mark}][0-9]+"
    return bool(spellings.str.fullmatch(rf"[+\-−]?(?:[0-9]*{after}|{before})").any())


def read_source(
    path: Path,
    expected: Collection[str] = (),
    *,
    encoding: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Source:
    """Read a delimited, Excel, Parquet or R table. The `expected` column names help to find its header."""
    if decimal not in (None, ".", ","):
        raise InputError(f"{decimal!r} is not a decimal mark.", remedy='Give "." or ",".', path=path)
    try:
        return _read(path, expected, encoding, decimal, sheet)
    except InputError as error:
        raise naming_raw(error, path) from None


def _read(
    path: Path, expected: Collection[str], encoding: str | None, decimal: str | None, sheet: str | None
) -> Source:
    data = read_bytes(path)
    if data.startswith(b"PAR1"):
        cells, orders = parquet_cells(data, path)
        return Source(path, cells, ".", orders=orders)
    if is_r_data(data):
        cells, orders = r_cells(data, path, sheet, encoding)
        return Source(path, cells, ".", orders=orders)
    if data.startswith(b"PK\x03\x04"):
        cells, stored = workbook_cells(data, path, expected, sheet, decimal or ".")
        return Source(path, cells, decimal, stored=stored)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old Excel or Word file.", remedy="Save it as .xlsx, .csv or .txt.", path=path)
    text = decode(data, path, encoding)
    del data
    with long_cells():
        text, dialect = standardise(text, expected)
        form = (text, dialect.delimiter, dialect.literal)
        cells, _ = assemble(
            split_rows(*form, path), path, expected, partial(split_evenly, *form), from_r=dialect.from_r
        )
    bare_na = dialect.from_r and '"NA"' not in text
    return Source(path, cells, decimal, semicolons=dialect.delimiter == ";", bare_na=bare_na)
