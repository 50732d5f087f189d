"""Where do wordcost's measures from CopCo's fixations differ from the authors' tables, and why?

Takes the folder with the FIX_report files, the authors' P??.csv tables and word2char_IA_mapping.csv.
Each cause is confirmed by imitating it, and counting the rows that still differ.
"""

import json
import sys
import warnings
from pathlib import Path

import pandas as pd

import wordcost

REPORT = Path(__file__).parents[2] / "reports" / "copco" / "agreement.md"
KEY = ["participant", "text_id", "position"]
THEIRS = {
    "total": "word_total_fix_dur",
    "first_fixation": "word_first_fix_dur",
    "first_pass": "word_first_pass_dur",
    "go_past": "word_go_past_time",
}
EXPLANATION = """\
- The authors take the label `.` for a fixation off the text, and so lose those on a full stop.
- Their lists of each word's areas omit æ, ø and å in several speeches, and no-break spaces, and lose those fixations.
- Their go-past includes only a regression straight after the first fixation, only if the word is fixated again
  at some time, and only until a fixation is off the text or lost. wordcost's runs until a later word is fixated.
"""


def their_tables(folder, words):
    tables = [
        pd.read_csv(path, keep_default_na=False, na_values=[""]).assign(participant=path.name[:3])
        for path in sorted(folder.glob("P[0-9][0-9].csv*"))
    ]
    table = pd.concat(tables).rename(columns={header: f"their_{name}" for name, header in THEIRS.items()})
    table = table.assign(text_id=table["speechId"].astype(str), screen=table["paragraphId"] + 1)
    numbered = words.assign(wordId=words.groupby(["text_id", "screen"]).cumcount())
    return table.drop(columns="word").merge(numbered, on=["text_id", "screen", "wordId"], validate="many_to_one")


def lost_fixations(reports, theirs, fixations):
    """Which fixations are on a full stop, and which on an area that the authors do not list."""
    raw = pd.concat([pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False) for path in reports])
    raw = raw[(raw["speechid"] != "1327") & (raw["paragraphid"] != "-1")].reset_index(drop=True)
    assert raw["CURRENT_FIX_DURATION"].astype(float).equals(fixations["duration"])
    lists = theirs.drop_duplicates(["text_id", "position"])[["text_id", "paragraphId", "char_IA_ids"]].to_numpy()
    listed = {(text, str(paragraph), str(area)) for text, paragraph, areas in lists for area in json.loads(areas)}
    areas = pd.MultiIndex.from_frame(raw[["speechid", "paragraphid", "CURRENT_FIX_INTEREST_AREA_ID"]])
    return raw["CURRENT_FIX_INTEREST_AREA_LABEL"] == ".", ~areas.isin(listed), raw["paragraphid"]


def their_go_past(fixations, screens):
    rows = []
    for (participant, text_id, _), trial in fixations.groupby(["participant", "text_id", screens]):
        places, durations = [*trial["position"], float("nan")], trial["duration"].tolist()
        for position in trial["position"].dropna().unique():
            start = places.index(position)
            stop = start + 1
            while places.count(position) > 1 and places[stop] < position:
                stop += 1
            while places[stop] == position:
                stop += 1
            rows.append((participant, text_id, position, sum(durations[start:stop])))
    return pd.DataFrame(rows, columns=[*KEY, "go_past"])


def compare(folder):
    """For each step, how many of the authors' rows differ on each measure; and how many rows there are."""
    reports = sorted(folder.glob("FIX_report_P*"))
    corpus = wordcost.load_corpus("copco", path=reports)
    theirs, fixations = their_tables(folder, corpus.words), corpus.fixations
    on_stop, unlisted, screens = lost_fixations(reports, theirs, fixations)

    def differences(ours):
        both = theirs.merge(ours, on=KEY, how="left")
        return {name: int((both[name].fillna(0) != both[f"their_{name}"].fillna(0)).sum()) for name in THEIRS}

    steps = {'wordcost, with `conventions = "copco"`': differences(wordcost.measures(corpus, conventions="copco"))}
    for step, lost in {
        "without fixations on full stops": on_stop,
        "and without those on unlisted areas": unlisted,
    }.items():
        fixations = fixations.assign(position=fixations["position"].mask(lost))
        changed = wordcost.Corpus.from_tables(fixations=fixations, words=corpus.words)
        ours = wordcost.measures(changed, conventions="copco")
        steps[step] = differences(ours)
    ours = ours.drop(columns="go_past").merge(their_go_past(fixations, screens), on=KEY, how="left")
    return steps | {"and with their rule for go-past": differences(ours)}, len(theirs)


if __name__ == "__main__":
    warnings.simplefilter("ignore", wordcost.WordcostWarning)
    steps, n_rows = compare(Path(sys.argv[1]))
    lines = ["# CopCo: wordcost beside the authors' tables", "", "Made by `analyses/copco/compare.py`.", ""]
    lines += [f"Rows that differ, of the authors' {n_rows:,}:", "", f"| | {' | '.join(THEIRS)} |", "| --- " * 5 + "|"]
    lines += [f"| {step} | {' | '.join(f'{n:,}' for n in counts.values())} |" for step, counts in steps.items()]
    REPORT.parent.mkdir(exist_ok=True)
    REPORT.write_text("\n".join([*lines, "", EXPLANATION]), "utf-8")
