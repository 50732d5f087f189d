"""Timing a wordcost command as a whole process, on a Unix system."""

import os
import subprocess
import sys
import tempfile
import time


def whole_command(*arguments):
    """Wall seconds and peak MB, from the interpreter's start to the last row written."""
    with tempfile.TemporaryFile() as out:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "wordcost", *arguments], stdout=out, stderr=out)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if process.returncode:
            out.seek(0)
            sys.exit(out.read().decode())
    return seconds, usage.ru_maxrss / 1024
