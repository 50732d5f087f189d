"""Values computed elsewhere, by position."""

from typing import ClassVar

import pandas as pd

from wordcost.core.columns import Column
from wordcost.predictors.supplied.from_file import ByPosition, Values


class TablePredictor(ByPosition, Values):
    """Values computed elsewhere, with one row for each `text_id` and `position`."""

    method_phrase: ClassVar[str] = "a table of values for each word"
    incremental: bool = False

    def declare(self) -> list[Column]:
        """The chosen columns."""
        return [self.column(name, incremental=self.incremental) for name in self.values]

    def compute(self, words: pd.DataFrame) -> pd.DataFrame:
        """Read the file and check it against the text."""
        source = self.open()
        return self.by_position(source, words, self.read_values(source))
