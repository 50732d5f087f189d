"""Record what the installed wordcost promises: python tests/promises/record.py tests/promises/releases/NAME

Run it once for each release, with that release installed. The folder is never edited afterwards.
"""

import contextlib
import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

from outputs import COMMANDS, TRAINING, copy_inputs, parsed, printed, returned
from surface import surface

import wordcost


def record(release):
    release.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        copy_inputs(Path())
        for command in TRAINING.values():
            printed(command)
        results = wordcost.run("study.toml")
        promised = {
            "surface.json": surface(),
            "printed.json": {name: parsed(command) for name, command in COMMANDS.items()},
            "returned.json": returned(results),
        }
        for name, content in promised.items():
            (release / name).write_text(json.dumps(content, ensure_ascii=False, sort_keys=True) + "\n", "utf-8")
        for name in (*TRAINING, "study.toml", "results/manifest.json"):
            shutil.copy(name, release)
        (release / "results.json.gz").write_bytes(gzip.compress(Path("results/results.json").read_bytes(), mtime=0))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
