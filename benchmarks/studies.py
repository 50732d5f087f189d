"""The demo from an empty cache, and Natural Stories with its predictors cached but its models not."""

import os
import shutil
import statistics
import tempfile
from pathlib import Path

from command import whole_command

STUDY = Path(__file__).parents[1] / "analyses" / "natural-stories" / "study.toml"

with tempfile.TemporaryDirectory() as folder:
    cache = os.environ["WORDCOST_CACHE"] = f"{folder}/cache"
    for name, arguments, forget in [("demo", ["demo"], cache), ("Natural Stories", ["run", STUDY], f"{cache}/fits")]:
        runs = []
        for _ in range(4):
            shutil.rmtree(forget, ignore_errors=True)
            runs.append(whole_command(*arguments, "--out", f"{folder}/out"))
        seconds, peaks = zip(*runs[1:], strict=True)
        print(f"{name}: {statistics.median(seconds):.0f} s, {max(peaks):.0f} MB (first run: {runs[0][0]:.0f} s)")
