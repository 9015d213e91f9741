"""The process that does one job: an order on standard input, progress on standard output."""

import os
import sys
import time
from operator import attrgetter
from pathlib import Path
from threading import Thread

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.project.files import as_json, write_whole
from reqgraph.project.project import Project

TOLD_EVERY = 0.1  # seconds


def _die_with_the_server() -> None:
    os.read(0, 1)  # nothing more is sent, so this returns when the pipe closes
    os._exit(1)


def main() -> None:
    (folder, root, user, result), method, arguments, options = orjson.loads(sys.stdin.readline())
    Thread(target=_die_with_the_server, daemon=True).start()
    if os.name == "posix":
        os.nice(10)  # pages come first
    out, last = os.dup(1), ("", 0.0)
    os.dup2(2, 1)  # what a library prints must not pass for progress

    def tell(message: object) -> None:
        os.write(out, orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE))

    def progress(step: str, done: int, total: int) -> None:
        nonlocal last
        if step != last[0] or done == total or time.monotonic() > last[1] + TOLD_EVERY:
            last = step, time.monotonic()
            tell((step, int(done), int(total)))

    if "progress" in options:
        options["progress"] = progress
    try:
        value = attrgetter(method)(Project(folder, user=user, root=root))(*arguments, **options)
        write_whole(Path(result), as_json(value))
    except (ReqgraphError, OSError) as error:
        tell(str(error))


if __name__ == "__main__":
    main()
