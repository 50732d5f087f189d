"""Grodner & Gibson's (2005) first experiment, as the R package lingpsych has it: times with no words."""

from collections import Counter
from dataclasses import replace
from typing import ClassVar

import pandas as pd

from wordcost.core.errors import InputError
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.raw.timed.reader import TimedReader
from wordcost.corpora.raw.timed.sessions import Display, Session, Trial, number, truth
from wordcost.corpora.raw.timed.tabulating import tabulate

_COLUMNS = ["subject", "item", "condition", "word_position", "rawRT", "qcorrect"]


class GrodnerGibson(TimedReader):
    """The rows are not in the order of presentation, which is unknown."""

    format_name: ClassVar[str] = "grodner-gibson-2005"

    def parse(self) -> RawTables:
        """Read the one data frame of the `.rda` file."""
        import rdata

        try:
            (frame,) = rdata.read_rda(self.path[0], default_encoding="utf-8").values()
            rows = pd.DataFrame(frame).rename(columns=str)[_COLUMNS].astype({"word_position": "int64"})
        except Exception:  # The library raises whatever its parser trips on.
            cause = "This is not the R data file df_gg05e1_full.rda."
            raise InputError(cause, remedy="Remove path, and the file is downloaded.", path=self.path[0]) from None
        sessions: dict[str, Session] = {}
        for *labels, position, time, mark in rows.sort_values(_COLUMNS[:4]).itertuples(index=False):
            name, item, condition = (str(label).removesuffix(".0") for label in labels)
            trial = Trial(columns={"item": item, "condition": condition}, answers=[truth(mark)])
            display = Display(position, None, {"reading_time": number(time)})
            sessions.setdefault(name, Session(name, name)).show(display, trial)
        tables = tabulate(list(sessions.values()), Counter(), in_order=False)
        return replace(tables, trials=tables.trials.assign(label=tables.trials["text_id"]))
