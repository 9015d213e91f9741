"""Running a command and timing it."""

import os
import subprocess
import sys
import time
from pathlib import Path
from threading import Timer

REQGRAPH = Path(sys.executable).with_name("reqgraph")


def timed(arguments, folder=None, patience=86_400):
    """Its seconds, and the peak MB of its largest process. Past its `patience` it is killed."""
    started = time.perf_counter()
    child = subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL)
    (timer := Timer(patience, child.kill)).start()
    _, status, usage = os.wait4(child.pid, 0)
    timer.cancel()
    seconds = time.perf_counter() - started
    if seconds < patience and os.waitstatus_to_exitcode(status) not in (0, "check" in arguments):
        sys.exit(f"{' '.join(map(str, arguments))} failed")
    return seconds, usage.ru_maxrss / 1024


def command(project, arguments):
    return timed([REQGRAPH, "--project", project, *arguments])
