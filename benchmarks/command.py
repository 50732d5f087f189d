"""Timing a wordcost command as a whole process, on a Unix system."""

import os
import subprocess
import sys
import time


def whole_command(*arguments, cpu=False):
    """Wall seconds, or CPU seconds, and peak MB, from the interpreter's start to the last row written."""
    # A process's peak memory starts from its parent's, so a small one stands in between.
    done = subprocess.run([sys.executable, __file__, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    wall, busy, peak = map(float, done.stdout.split())
    return busy if cpu else wall, peak


if __name__ == "__main__":
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "wordcost", *sys.argv[1:]], stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
    sys.exit(bool(process.returncode))
