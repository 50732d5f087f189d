"""CPU time and peak memory for a simulated ASC file.

    python benchmarks/asc.py [--megabytes 200]

Each trial is a passage of its own, with its own file of areas, read with both eyes at 1000 Hz. Without samples, the
same megabytes hold about a hundred times as many fixations. Each command runs in a new process, imports included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WORDS_ON_A_LINE, LINES = 12, 8


def trial(number, clock, random, folder, *, samples):
    """One trial's lines, and when it ends."""
    places = [(100 + 70 * column, 100 + 60 * line) for line in range(LINES) for column in range(WORDS_ON_A_LINE)]
    name = f"IA_{number if samples else number % 100}.ias"
    if not (folder / name).exists():
        areas = (
            f"0 RECTANGLE\t{n}\t{x}\t{y}\t{x + 70}\t{y + 60}\tw{random.integers(9999)}\n"
            for n, (x, y) in enumerate(places, 1)
        )
        (folder / name).write_text("".join(areas), "utf-8")
    lines = [f"MSG\t{clock} TRIALID {number}", f"START\t{clock} \tLEFT\tRIGHT\tSAMPLES\tEVENTS"]
    lines += [f"MSG\t{clock} -4 DISPLAY_SENTENCE", f"MSG\t{clock} -4 !V IAREA FILE {name}"]
    for left, top in places:
        x, y, end = left + random.uniform(0, 70), top + random.normal(30, 6), clock + int(random.integers(120, 330))
        lines += [f"SFIX {eye}   {clock}" for eye in "LR"]
        sample = f"\t{x:7.1f}\t{y:7.1f}\t 4163.0" * 2 + "\t....."
        lines += [f"{time}{sample}" for time in range(clock, end + 30 if samples else 0)]
        lines += [f"EFIX {eye}   {clock}\t{end}\t{end - clock + 1}\t{x:7.1f}\t{y:7.1f}\t   4163" for eye in "LR"]
        lines += [f"SSACC {eye}  {end + 1}" for eye in "LR"]
        lines += [
            f"ESACC {eye}  {end + 1}\t{end + 29}\t29" + f"\t{x:7.1f}\t{y:7.1f}" * 2 + "\t2.10\t180" for eye in "LR"
        ]
        clock = end + 30
    lines += [f"END\t{clock}", f"MSG\t{clock} !V TRIAL_VAR item {number}", f"MSG\t{clock} TRIAL_RESULT 0", ""]
    return "\n".join(lines), clock + 500


def simulate(path, megabytes, *, samples):
    """Returns the number of trials."""
    random, clock, number = np.random.default_rng(0), 1_000_000, 0
    with path.open("w", encoding="utf-8") as file:
        file.write("** CONVERTED FROM simulated.edf\n")
        while file.tell() < megabytes * 1e6:
            text, clock = trial(number, clock, random, path.parent, samples=samples)
            file.write(text)
            number += 1
    return number


def timed(path, table):
    command = [sys.executable, "-m", "wordcost", "read", path, "--format=asc", f"--table={table}", "--key=eye=right"]
    with (printed := path.with_suffix(".tsv")).open("wb") as out:
        process = subprocess.Popen(command, stdout=out)
        _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    with printed.open("rb") as rows:
        n_rows = sum(1 for _ in rows) - 1
    return f"{n_rows:,} | {usage.ru_utime + usage.ru_stime:.1f} | {usage.ru_maxrss / 1000:.0f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=float, default=200)
    size = parser.parse_args().megabytes
    print("| file | trials | table | rows | CPU seconds | peak MB |\n| --- | --- | --- | --- | --- | --- |")
    for kind in ("with samples", "events only"):
        with tempfile.TemporaryDirectory() as folder:
            n_trials = simulate(path := Path(folder) / "p1.asc", size, samples=kind == "with samples")
            for table in ("fixations", "readings"):
                print(f"| {kind} | {n_trials:,} | {table} | {timed(path, table)} |", flush=True)
