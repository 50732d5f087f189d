"""A hundred specifications on UCL, as one command from an empty cache: scoring, fits and the whole report.

Needs the extra "neural". Give a folder to keep the report.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from command import whole_command

STUDY = """
format = 2
title = "Does surprisal predict reading in the UCL corpus, however it is analysed?"
corpora.ucl.name = "ucl-eyetracking"
predictors.gpt2 = { kind = "language-model", model = "openai-community/gpt2" }
predictors.distilgpt2 = { kind = "language-model", model = "distilbert/distilgpt2" }

[analysis]
models.surprisal = "+ gpt2_surprisal"

[analysis.robustness]
measures = ["first_fixation", "first_pass", "right_bounded", "go_past", "total"]
transforms = ["none", "log"]
predictors = ["gpt2", "distilgpt2"]
exclude.usual = {}
exclude.trimmed = { outlier_sd = 2.5 }
exclude.bounded = { min_duration = 100, max_duration = 800 }
exclude.unpunctuated = { punctuation = true }
exclude.with_last_words = { sentence_last = false, punctuation = false, before_punctuation = false }
"""

with tempfile.TemporaryDirectory() as folder:
    os.environ["WORDCOST_CACHE"] = f"{folder}/cache"
    study, out = Path(folder) / "study.toml", Path(sys.argv[1] if sys.argv[1:] else f"{folder}/out")
    study.write_text(STUDY)
    seconds, peak = whole_command("run", study, "--out", out)
    rows = json.loads((out / "results.json").read_text("utf-8"))["robustness"][0]["specifications"]
    cpu, converged = os.times().children_user + os.times().children_system, sum(bool(r["converged"]) for r in rows)
    print(f"{len(rows)} specifications, {converged} converged: {seconds:.0f} s, {cpu:.0f} s of CPU, {peak:.0f} MB")
    sys.exit(seconds > 300)
