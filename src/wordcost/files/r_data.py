"""A data frame in one of R's own files (.rda, .RData, .rds) as text cells. Nothing in the file is evaluated."""

import bz2
import io
import lzma
import re
import warnings
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from wordcost.core.errors import InputError, suggest
from wordcost.files.disk import MAX_BYTES, too_large
from wordcost.files.parquet import arrow_cells

_MARK = re.compile(rb"RD[AX][23]\n|X\n\0\0\0[\2\3]|BZh[1-9]1AY&SY|\xfd7zXZ\0")
_REMEDY = "In R, save a plain data frame with saveRDS() or write.csv()."


def is_r_data(data: bytes) -> bool:
    """Whether this is such a file, or is compressed as only R compresses a table."""
    return bool(_MARK.match(data))


def r_cells(
    data: bytes, path: Path, name: str | None, encoding: str | None
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The only data frame, or the one with this `name`; and the order of each factor's levels."""
    content = _content(data, path, encoding)
    objects = content if isinstance(content, dict) else {"": content}
    frames = {str(key): one for key, one in objects.items() if isinstance(one, pd.DataFrame)}
    if not frames:
        raise InputError("This R file holds no data frame.", remedy=_REMEDY, path=path)
    if name not in frames and (name or len(frames) > 1):
        cause = f"There is no data frame {name!r}." if name else f"This R file holds {len(frames)} data frames."
        raise InputError(cause, remedy=f"Name one with the sheet option. {suggest(name or '', frames)}", path=path)
    frame = frames[name] if name else next(iter(frames.values()))
    if frame.columns.has_duplicates:
        raise InputError("Two columns have the same name.", remedy="Rename one.", path=path)
    columns = {str(header): _column(values, path) for header, values in frame.items()}
    return arrow_cells(pa.table({header: column for header, column in columns.items() if column is not None}))


def _content(data: bytes, path: Path, encoding: str | None) -> Any:
    import rdata

    try:
        if opener := {b"B": bz2.open, b"\xfd": lzma.open}.get(data[:1]):
            data = opener(io.BytesIO(data)).read(MAX_BYTES + 1)  # type: ignore[operator]
        if len(data) > MAX_BYTES:
            raise too_large(path, MAX_BYTES)
        # It warns of classes that it has no constructor for, such as a tibble's, and reads them all the same.
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(data, extension=".rda" if data.startswith(b"RD") else ".rds")
            return rdata.conversion.convert(
                parsed, default_encoding=encoding or "utf-8", force_default_encoding=bool(encoding)
            )
    except InputError:
        raise
    except UnicodeDecodeError:
        raise _not_decoded(path) from None
    except Exception:  # The library raises whatever its parser trips on.
        raise InputError("This is not an R data file that can be read.", remedy=_REMEDY, path=path) from None


def _column(values: pd.Series, path: Path) -> pa.Array | None:
    """None for a column of lists. Text that could not be decoded arrives as bytes."""
    if values.dtype == object:
        if values.map(lambda value: isinstance(value, bytes)).any():
            raise _not_decoded(path)
        if not values.dropna().map(lambda value: isinstance(value, str)).all():
            return None
    return pa.array(values, from_pandas=True)


def _not_decoded(path: Path) -> InputError:
    return InputError(
        "Its text cannot be decoded.", remedy="Give its encoding, such as cp1252 or mac_roman.", path=path
    )
