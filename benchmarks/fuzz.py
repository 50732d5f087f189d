"""Coverage-guided fuzzing of wordcost's parsers. Needs `pip install atheris`.

    nice -n 19 python benchmarks/fuzz.py FOLDER [TARGET ...] [--seconds 600] [--jobs 2]
    python benchmarks/fuzz.py FOLDER --status
    python benchmarks/fuzz.py FOLDER TARGET --replay FOLDER/TARGET/findings/NAME

A WordcostError is a pass. Any other exception, a crash, or an input that takes over 20 CPU seconds is a finding: it is
saved with its traceback, and fuzzing goes on. FOLDER, outside the repository, keeps each target's inputs and the CPU
seconds that it has used, so a second run resumes. Delete FOLDER/TARGET/status.json to count afresh from those inputs.
"""

import argparse
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fuzz_targets

SLOWEST = 20
MAX_INPUT = 8192
MAX_CRASHES = 10
# An input's first byte chooses one of its target's cases. This divides the rest into that case's files.
BETWEEN_FILES = b"\x1e\x1d\x1e"


class TooSlow(BaseException):
    """Not an Exception, so that no parser catches it."""


def too_slow(*_):
    raise TooSlow(f"over {SLOWEST} CPU seconds")


def run_input(cases, data):
    """Write an input's files to the working folder, and read them."""
    from wordcost import WordcostError

    case = cases[data[0] % len(cases)]
    parts = data[1:].split(BETWEEN_FILES, len(case.files) - 1)
    paths = [Path(name) for name in case.files]
    for path, part in zip(paths, [*parts, *list(case.files.values())[len(parts) :]], strict=True):
        path.write_bytes(part)
    try:
        case.read(*paths)
    except WordcostError:
        pass
    finally:
        for path in paths:
            path.unlink()


def read_status(folder):
    path = folder / "status.json"
    return json.loads(path.read_text("utf-8")) if path.exists() else {"cpu_seconds": 0, "executions": 0}


def save_finding(folder, data, error):
    """The shortest input for each kind of error at each line of wordcost."""
    frames = traceback.extract_tb(error.__traceback__)
    last = [frames[0], *(frame for frame in frames if "wordcost" in Path(frame.filename).parts)][-1]
    path = folder / "findings" / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
    if not path.exists() or path.stat().st_size > len(data):
        path.write_bytes(data)
        path.with_suffix(".txt").write_text("".join(traceback.format_exception(error)), "utf-8", "backslashreplace")


def fuzz(folder, seconds):
    """Fuzz one target in this process, until it has had its CPU seconds. Imports and seeds are not counted."""
    import atheris

    with atheris.instrument_imports(include=["wordcost"]):
        cases = fuzz_targets.TARGETS[folder.name]()
        for number, case in enumerate(cases):
            # A seed that is refused would leave most of its parser unvisited.
            case.read(*fuzz_targets.written(case.files))
            for name in case.files:
                Path(name).unlink()
            (folder / "inputs" / f"seed-{number}").write_bytes(
                bytes([number]) + BETWEEN_FILES.join(case.files.values())
            )
    status = read_status(folder)
    started = time.process_time() - status["cpu_seconds"]

    def test_one(data):
        if not data:
            return
        signal.setitimer(signal.ITIMER_PROF, SLOWEST)
        try:
            run_input(cases, data)
        except (Exception, TooSlow) as error:
            save_finding(folder, data, error)
        signal.setitimer(signal.ITIMER_PROF, 0)
        status["executions"] += 1
        if (used := int(time.process_time() - started)) > status["cpu_seconds"]:
            status["cpu_seconds"] = used
            (folder / "status.new").write_text(json.dumps(status), "utf-8")
            (folder / "status.new").replace(folder / "status.json")
            if used >= seconds:
                os._exit(0)

    signal.signal(signal.SIGPROF, too_slow)
    # Compiled code that hangs never returns to Python's signal handler.
    limit = int(time.process_time() + seconds - status["cpu_seconds"] + 3 * SLOWEST)
    resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))
    options = [
        f"-max_len={MAX_INPUT}",
        f"-artifact_prefix={folder / 'findings'}/",
        "-timeout=3600",
        "-report_slow_units=3600",
    ]
    atheris.Setup([sys.argv[0], str(folder / "inputs"), *options], test_one)
    atheris.Fuzz()


def supervise(folder, seconds):
    """Fuzz one target in a process of its own, and start that again if it dies."""
    for name in ("inputs", "findings"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    command = [sys.executable, Path(__file__).resolve(), folder.parent, folder.name, f"--seconds={seconds}", "--here"]
    for _ in range(MAX_CRASHES):
        before = read_status(folder)
        if before["cpu_seconds"] >= seconds:
            return
        with tempfile.TemporaryDirectory() as scratch, (folder / "log").open("wb") as log:
            died = subprocess.run(command, cwd=scratch, stdout=log, stderr=log, check=False).returncode
        if died:
            shutil.copy(folder / "log", folder / "findings" / f"died-at-{read_status(folder)['executions']}.txt")
            if read_status(folder) == before:
                return


def report(root, names):
    """Print a table. Returns whether there is any finding."""
    print("| target | CPU seconds | executions | findings |\n| --- | --- | --- | --- |")
    found = {name: sorted(path.stem for path in (root / name).glob("findings/*.txt")) for name in names}
    for name in names:
        status = read_status(root / name)
        print(f"| {name} | {status['cpu_seconds']} | {status['executions']:,} | {', '.join(found[name]) or 0} |")
    return any(found.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*", help=", ".join(fuzz_targets.TARGETS))
    parser.add_argument("--seconds", type=int, default=600, help="CPU seconds for each target, earlier runs included")
    parser.add_argument("--jobs", type=int, default=1, help="how many targets to fuzz at once")
    parser.add_argument("--status", action="store_true", help="only print what has been done")
    parser.add_argument("--replay", type=Path, help="run one saved input of the target")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    root, names = options.folder.resolve(), options.targets or list(fuzz_targets.TARGETS)
    if unknown := set(names) - set(fuzz_targets.TARGETS):
        parser.error(f"there is no target {min(unknown)}")
    if options.replay:
        data = options.replay.read_bytes()
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            run_input(fuzz_targets.TARGETS[names[0]](), data)
        return False
    if options.here:
        warnings.simplefilter("ignore")
        fuzz(root / names[0], options.seconds)
    if not options.status:
        with ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(lambda name: supervise(root / name, options.seconds), names))
    return report(root, names)


if __name__ == "__main__":
    sys.exit(main())
