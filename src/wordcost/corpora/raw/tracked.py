"""What the readers of eye trackers' files share: a file is a participant, and not every trial can be measured."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import pandas as pd

from wordcost.core.errors import InputError, warn
from wordcost.core.keys import TRIAL_KEY, locate
from wordcost.corpora.corpus import Corpus, assemble_fixations
from wordcost.corpora.fixations import COLUMNS
from wordcost.corpora.raw.base import RawReader
from wordcost.corpora.raw.folders import stem
from wordcost.corpora.raw.tables import RawTables


def participant_names(files: Sequence[Path]) -> list[str]:
    """Each file's name. Files of the same name are told apart by as many of their folders as that takes.

    >>> participant_names([Path("a/1.asc"), Path("b/1.asc"), Path("b/2.asc")])
    ['a/1', 'b/1', '2']
    """
    names, folders = list(map(stem, files)), [list(file.absolute().parent.parts) for file in files]
    while (counts := Counter(names)).most_common(1)[0][1] > 1:
        for number, file in enumerate(files):
            if counts[names[number]] > 1:
                if not folders[number]:
                    cause = "Another file has the same name but for its ending, and a name is a participant."
                    raise InputError(cause, remedy="Rename or remove one.", path=file)
                names[number] = f"{folders[number].pop()}/{names[number]}"
    return names


def counted(dropped: Mapping[str, int]) -> tuple[tuple[str, int], ...]:
    """The reasons that applied, for the ledger."""
    return tuple((reason, int(count)) for reason, count in dropped.items() if count)


def _listed(counts: Sequence[tuple[str, int]]) -> str:
    return "; ".join(f"{reason} ({count:,})" for reason, count in counts)


class Tracked(RawReader):
    """`conventions` is the preset that measures its fixations, and `areas_remedy` says how to give it areas."""

    conventions: ClassVar[str]
    areas_remedy: ClassVar[str]

    def unmeasurable(self, trials: pd.DataFrame) -> dict[str, pd.Series]:
        """The trials whose measures would be wrong, by reason."""
        return {}

    def measured(self, tables: RawTables, fixations: pd.DataFrame) -> Corpus:
        """The corpus of these of the tables' fixations. Each trial that gets no measures is counted."""
        trials, words = tables.trials, tables.words
        if words is None:
            raise InputError("The trials have no areas or regions to be measured on.", remedy=self.areas_remedy)
        owner = locate(fixations, trials, TRIAL_KEY)
        rules = self.unmeasurable(trials) | {
            "trial without areas or regions": ~trials["text_id"].isin(words["text_id"]),
            "trial without fixations": ~pd.Series(range(len(trials)), trials.index).isin(owner),
        }
        is_kept, lost = pd.Series(True, trials.index), dict[str, int]()
        for reason, applies in rules.items():
            lost[reason], is_kept = (is_kept & applies).sum(), is_kept & ~applies
        told = _listed(counted(lost))
        if not is_kept.any():
            raise InputError(f"No trial can be measured: {told}.", remedy=self.areas_remedy)
        if told:
            warn(f"Of {len(trials):,} trials, {(~is_kept).sum():,} get no measures: {told}.")
        fixations = fixations.loc[is_kept.to_numpy()[owner]].filter([*COLUMNS, "order"])
        corpus = assemble_fixations([(fixations, f"the {self.format_name} files")], words, conventions=self.conventions)
        dropped = (*tables.dropped, *counted(lost))
        # Only the ledger of an analysis of every word has these counts, so the report gives them too.
        notes = (*tables.notes, f"Left out as the files were read: {_listed(dropped)}.") if dropped else tables.notes
        return self.described(corpus, replace(tables, trials=trials[is_kept], dropped=dropped, notes=notes))
