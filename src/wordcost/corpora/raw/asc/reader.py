"""ASC files from Experiment Builder, EyeTrack and other programs that follow Data Viewer's messages."""

import math
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from wordcost.core.errors import InputError, suggest, warn
from wordcost.core.keys import TRIAL_KEY, locate
from wordcost.core.options import ExistingPath, OptionError, check_roles
from wordcost.corpora.boxes import EDGES, PIXELS
from wordcost.corpora.corpus import Corpus
from wordcost.corpora.formats.areas import Pixels
from wordcost.corpora.formats.table import Header
from wordcost.corpora.raw.asc.areas import Box, Display, Displays
from wordcost.corpora.raw.asc.design import ROLES, trial_table
from wordcost.corpora.raw.asc.marking import with_marks
from wordcost.corpora.raw.asc.placing import fixation_table, lacks_y, word_table
from wordcost.corpora.raw.asc.scanning import scan
from wordcost.corpora.raw.asc.tracked import Tracked, one_each
from wordcost.corpora.raw.asc.trials import Trial, TrialMaker
from wordcost.corpora.raw.base import RawReader
from wordcost.corpora.raw.tables import RawTables
from wordcost.corpora.words import read_words


class Asc(RawReader):
    """`areas` is the folder of the files of areas, or a table of boxes. `columns` names trial variables."""

    format_name: ClassVar[str] = "asc"
    suffixes: ClassVar[tuple[str, ...]] = (".asc",)
    areas: ExistingPath | None = None
    columns: dict[str, Header] = {}
    texts: ExistingPath | None = None
    region_mark: str | None = Field(None, min_length=1)
    trial_start: str = Field("TRIALID", min_length=1)
    onset: str | None = Field(None, min_length=1)
    offset: str | None = Field(None, min_length=1)
    eye: Literal["left", "right"] | None = None

    @field_validator("columns")
    @classmethod
    def _spelt_right(cls, columns: dict[str, Header]) -> dict[str, Header]:
        check_roles(dict.fromkeys(columns, ""), ROLES)
        return columns

    def parse(self) -> RawTables:
        """Every trial, and every fixation of one eye. The pixels for assigning lines are kept apart."""
        return self._parse()[0]

    def _parse(self) -> tuple[RawTables, pd.DataFrame]:
        raise NotImplementedError
