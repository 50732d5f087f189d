"""A simulated study whose words and names would mean something to HTML, TeX, R, matplotlib or a spreadsheet."""

import numpy as np
import pandas as pd

WORDS = [
    "<b>",
    "50%",
    "a_b",
    "$x$",
    "=1+1",
    "$\\x$",
    'say"s',
    "R&D",
    "[a]",
    "{b}",
    "a|b",
    "*c*",
    "l'été",
    "NA",
    "#1",
    "да",
]
NAMES = WORDS[:6]
LONG = "a_model_of_syntax_with_a_long_name_entropy_reduction"


def awkward_study(folder, n_long=0):
    """Each of NAMES is a predictor and a model, and the first has an effect of 12 ms. `n_long` adds long names."""
    random = np.random.default_rng(0)
    shown = [word for i in range(8) for word in (*np.roll(WORDS, i)[:11], "end.")]
    words = pd.DataFrame({"text_id": np.repeat(["=1+1", "<i>", "t3", "t4"], 24), "position": np.tile(range(1, 25), 4)})
    columns = [*NAMES, *(f"{LONG}_{i}" for i in range(n_long))]
    words = words.assign(word=shown, **{name: random.normal(size=len(words)).round(3) for name in columns})
    by_word = 300 + 12 * words[NAMES[0]] + random.normal(0, 10, len(words))
    readers = [
        words.assign(participant=name, reading_time=random.normal(by_word + random.normal(0, 30), 25).round())
        for name in ("<u>", "=2+2", *(f"reader_{i}" for i in range(6)))
    ]
    pd.concat(readers).to_csv(folder / "a_b 50%.csv", index=False)
    analysis = {
        "baseline": "length + prev1_length + (1 | participant) + (1 | region_id)",
        "models": {name.replace("_entropy", " and entropy"): f"+ `{name}`" for name in columns},
        "against": {NAMES[1]: NAMES[0]},
        "participant_slopes": "per_comparison",
        "robustness": {
            "models": NAMES[0],
            "exclude": {name: {"min_duration": 200 + 5 * i} for i, name in enumerate(NAMES)},
        },
    }
    analysis["models"][NAMES[1]] += f" + `{NAMES[0]}`"
    corpus = {"path": folder / "a_b 50%.csv", "language": "en", "simulated": True, "citation": " ".join(WORDS)}
    title = "<script>alert(1)</script> " + " ".join(NAMES)
    return {"title": title, "output": folder / "results", "corpora": {"my_lab": corpus}, "analysis": analysis}
