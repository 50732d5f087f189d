"""Small simulated studies with planted effects, and what their reports say."""

import numpy as np
import pandas as pd

import wordcost
from wordcost.report.sections import answer
from wordcost.report.sections.cautions import cautions

CRITICAL = (3, 4, 5)
CONTRAST = {"hard": {"condition": {"hard": 1, "easy": -1}}}


def sentences(seed=0, n_participants=8, n_texts=10, n_words=6, n_types=15):
    """Everyone reads every one-sentence text. `x` and `z` vary by token, and nothing has an effect on the times."""
    random = np.random.default_rng(seed)
    words = pd.DataFrame([(f"t{t}", p) for t in range(n_texts) for p in range(1, n_words + 1)])
    words = words.set_axis(["text_id", "position"], axis=1)
    types, n = random.integers(0, n_types, len(words)), len(words)
    words = words.assign(
        word=[chr(97 + number) * (2 + number % 5) for number in types],
        x=random.normal(size=n),
        z=random.normal(size=n),
        by_type=random.normal(size=n_types)[types],
        by_sentence=np.repeat(random.normal(size=n_texts), n_words),
    )
    table = pd.DataFrame({"participant": [f"p{p}" for p in range(n_participants)]}).merge(words, how="cross")
    speeds = np.repeat(random.normal(400, 30, n_participants), n)
    return table.assign(reading_time=random.normal(speeds, 20))


def latin_square(seed=0, n_participants=12, n_items=8, effect=60):
    """Six words in two conditions. When it is hard, the fourth word takes `effect` ms longer, give or take."""
    random = np.random.default_rng(seed)
    readers, items = random.normal(0, 20, (n_participants, 2)), random.normal(0, 20, (n_items, 2))
    rows = []
    for participant, item in np.ndindex(n_participants, n_items):
        condition = ("easy", "hard")[(participant + item) % 2]
        speed, cost = readers[participant] + items[item] + (400, effect)
        for position, word in enumerate(["The", "old", "man", "the", "boats", "again."], 1):
            time = round(random.normal(speed + cost * (position == 4 and condition == "hard"), 10))
            rows.append((f"p{participant}", f"{item}{condition}", item, condition, position, word, time))
    columns = ["participant", "text_id", "item", "condition", "position", "word", "reading_time"]
    return pd.DataFrame(rows, columns=columns)


def critical(table):
    """The rows of the critical words, by trial."""
    return table[table["position"].isin(CRITICAL)].groupby(["condition", "participant", "text_id"])


def study(folder, table, format=2, **analysis):
    """The settings for a table of `sentences`, with no lags unless they are asked for."""
    table.to_csv(folder / "times.csv", index=False)
    return {
        "format": format,
        "output": folder / "results",
        "corpora": {"lab": {"path": folder / "times.csv", "language": "en", "simulated": True}},
        "analysis": {"baseline": "(1 | participant)", "spillover": 0} | analysis,
    }


def experiment(folder, table, format=2, **analysis):
    """The settings for a `latin_square`, with its critical words as one region and the default random effects."""
    spans = table.query(f"position == {CRITICAL[0]} and condition != 'filler'")[["text_id", "word"]].drop_duplicates()
    spans.assign(first=CRITICAL[0], last=CRITICAL[-1]).to_csv(folder / "spans.csv", index=False)
    defaults = {"baseline": None, "contrasts": CONTRAST, "models": {"hard": "+ hard"}}
    regions = {"critical": {"kind": "span", "path": folder / "spans.csv"}}
    return study(folder, table, format, **defaults | analysis) | {"regions": regions}


def run(settings):
    return wordcost.run(settings, report=False)


def only(settings):
    """The one analysis of a study, as results.json has it."""
    (analysis,) = run(settings).to_dict()["analyses"]
    return analysis


def told(results):
    """The report's opening sentences and cautions, and the warnings about the corpus, as one text."""
    records = [analysis._record for analysis in results.analyses]
    said = [line for one in records for line in (answer.verdict(one), *answer.findings(one), *cautions(one))]
    return "\n".join([*map(str, said), *(note for corpus in results.to_dict()["corpora"] for note in corpus["notes"])])
