"""Regions with edges of their own: sentences, marked segments and listed spans."""

from pathlib import Path

import numpy as np
import pandas as pd

from wordcost.core.errors import suggest, warn
from wordcost.core.keys import WORD_KEY, check_key, match_rows
from wordcost.core.options import ExistingPath, OptionError
from wordcost.files.options import TableOptions
from wordcost.gaze.regions import Names, RegionOptions, Regions, listed_places, run_edges


class SentenceRegions(RegionOptions):
    """Whole sentences."""

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        return _spans(name, _runs(words, "sentence"), edges)


class SpanRegions(RegionOptions, TableOptions):
    """The segments of marked texts, named by `labels`; or the rows of the table `path`. `only` picks labels."""

    path: ExistingPath | None = None
    labels: Names = []
    only: Names = []

    def _regions(self, name: str, words: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
        table = self._listed(self.path, words) if self.path else self._marked(name, words)
        for label in self.only:
            if label not in set(table["label"]):
                raise OptionError(
                    f"No region has the label {label!r}.",
                    remedy=suggest(label, table["label"]),
                    keys=("regions", name, "only"),
                )
        return _spans(name, table[table["label"].isin(self.only)] if self.only else table, edges)

    def _marked(self, name: str, words: pd.DataFrame) -> pd.DataFrame:
        if "segment" not in words:
            remedy = 'Give a table with path, or mark the texts and set region_mark = "/" in the corpus.'
            raise OptionError("The texts have no marked regions.", remedy=remedy, keys=("regions", name))
        table = _runs(words, "segment")
        counts = table.groupby(words["text_id"].to_numpy()[table["first"]]).size()
        if self.labels and (wrong := counts[counts != len(self.labels)]).size:
            cause = f"Text {wrong.index[0]} has {wrong.iloc[0]} regions, and there are {len(self.labels)} labels."
            raise OptionError(cause, remedy="Mark the same regions in every text.", keys=("regions", name, "labels"))
        segments = words["segment"].astype("str").to_numpy()[table["first"]]
        return table.assign(label=np.array(self.labels)[table["region"] - 1] if self.labels else segments)

    def _listed(self, path: Path, words: pd.DataFrame) -> pd.DataFrame:
        source = self.read(path, ["text_id", "first", "last"])
        text_id = source.keys("text_id")
        headers = {"first": "first", "last": "last", "anchor": "anchor" if source.find("anchor") else "first"}
        places = {name: listed_places(source, header, check=name == "anchor") for name, header in headers.items()}
        table = pd.DataFrame(
            {name: match_rows(own, words, WORD_KEY, path, "the corpus") for name, own in places.items()},
            index=text_id.index,
        )
        inverted = ~table["anchor"].between(table["first"], table["last"])
        source.refuse(
            "first", inverted, "is after the anchor or last, or the anchor is after last", "Correct the positions."
        )
        label = source.labels("label") if source.find("label") else "span"
        check_key(
            pd.DataFrame({name: own["position"] for name, own in places.items()}).assign(text_id=text_id, label=label),
            ["text_id", "first", "last", "label"],
            path,
        )
        return table.assign(label=label, region=text_id.groupby(text_id).cumcount() + 1)


def _runs(words: pd.DataFrame, unit: str) -> pd.DataFrame:
    first, last = (np.unique(edge) for edge in run_edges(words, [unit]))
    table = pd.DataFrame({"anchor": first, "first": first, "last": last})
    return table.assign(region=table.groupby(words["text_id"].to_numpy()[first]).cumcount() + 1)


def _spans(name: str, table: pd.DataFrame, edges: tuple[np.ndarray, np.ndarray]) -> Regions:
    first, last = (
        np.maximum(table["first"], edges[0][table["anchor"]]),
        np.minimum(table["last"], edges[1][table["anchor"]]),
    )
    if cut := int(((first != table["first"]) | (last != table["last"])).sum()):
        warn(f"{name}: {cut:,} of {len(table):,} regions cross an edge at which they must stop, and are cut there.")
    return Regions(name, table.assign(first=first, last=last), about_a_word=False)
