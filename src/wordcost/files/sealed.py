"""Tables that wordcost stores for itself, beside a JSON file that describes them and holds their checksums."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import BaseModel, ValidationError

from wordcost.core.errors import InputError
from wordcost.core.storage import digest_file, writing
from wordcost.files.disk import read_text


class Seal(BaseModel):
    """The JSON file. A subclass adds what is true of the tables."""

    format: Literal[1] = 1
    checksums: dict[str, str] = {}

    def write(self, path: Path, tables: Mapping[str, pd.DataFrame]) -> None:
        """Each table goes into a Parquet file beside `path`."""
        for name, table in tables.items():
            with writing(_table_path(path, name)) as scratch:
                table.to_parquet(scratch, index=False)
        sealed = self.model_copy(update={"checksums": {name: digest_file(_table_path(path, name)) for name in tables}})
        path.write_text(sealed.model_dump_json(indent=1) + "\n", "utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        """The description alone."""
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError as failure:
            first = failure.errors()[0]
            problem = f"{'.'.join(map(str, first['loc']))} {first['msg']}".strip()
            remedy = "Unpack the archive again, or upgrade wordcost if a later version made it."
            raise InputError(f"This is not a file of an archive ({problem}).", remedy=remedy, path=path) from None

    def table(self, path: Path, name: str) -> pd.DataFrame:
        """A table was checked when it was stored, so it is enough that it has not changed."""
        file = _table_path(path, name)
        if digest_file(file) != self.checksums.get(name):
            raise InputError("It has changed since it was archived.", remedy="Unpack the archive again.", path=file)
        return pd.read_parquet(file)


def _table_path(path: Path, name: str) -> Path:
    return path.with_name(f"{path.stem}-{name}.parquet")
