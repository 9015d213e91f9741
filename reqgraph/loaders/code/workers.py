"""Parsing many source files on several cores.

A worker is this module, run by a new Python. `multiprocessing` would either fork a caller that has
threads, or run the caller's script again.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import SimpleQueue

import orjson

from reqgraph.loaders.cache import packed
from reqgraph.loaders.code.file import parse_file
from reqgraph.loaders.code.parsed import MEGABYTES, Parsed, unpacked

BYTES_PER_WORKER = 600_000  # parsing them takes about as long as a worker needs to start
MOST_WORKERS = 8  # with more, storing the result takes nearly all of the time
_FILES_AT_ONCE = 8


def parse_files(root: Path, names: list[str], source: str) -> Generator[Parsed, None, None]:
    """In the order of `names`. What a worker fails at is parsed here instead."""
    chunks = [names[at : at + _FILES_AT_ONCE] for at in range(0, len(names), _FILES_AT_ONCE)]
    count = min(_cores(), MOST_WORKERS, len(chunks), _size(root, names) // BYTES_PER_WORKER)
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def ask(chunk: list[str]) -> list[Parsed] | None:
        worker = idle.get()
        assert worker.stdin and worker.stdout
        try:
            worker.stdin.write(json.dumps([str(root), chunk, source]).encode() + b"\n")
            worker.stdin.flush()
            return list(map(unpacked, orjson.loads(worker.stdout.readline())))
        except (OSError, TypeError, ValueError):
            worker.kill()  # else a late reply would be taken for the next chunk's
            worker.stdout.close()
            return None
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(MOST_WORKERS)
        stack.callback(threads.shutdown, cancel_futures=True)
        with suppress(OSError):
            for _ in range(count if count > 1 and sys.executable else 0):
                idle.put(worker := _start())
                stack.callback(_stop, worker)
        replies = [None] * len(chunks) if idle.empty() else threads.map(ask, chunks)
        for chunk, reply in zip(chunks, replies, strict=True):
            yield from reply or (parse_file(root, name, source) for name in chunk)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _size(root: Path, names: list[str]) -> int:
    total = 0
    for name in names:
        with suppress(OSError):
            size = (root / name).stat().st_size
            total += size * (size <= MEGABYTES * 1_000_000)
    return total


def _start() -> subprocess.Popen[bytes]:
    """With the caller's search path, so that it runs the same code."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    worker.kill()
    with suppress(OSError, ValueError):  # a request may be stuck in the pipe
        worker.__exit__(None, None, None)
    worker.wait()


def _serve() -> None:
    """A line of JSON in, a line out. It ends with its input, so it never outlives its parent."""
    gc.set_threshold(200_000)  # parsing makes millions of records, and hardly a cycle
    for line in sys.stdin.buffer:
        root, names, source = json.loads(line)  # unlike orjson, it carries names that are not UTF-8
        sys.stdout.buffer.write(packed([parse_file(Path(root), name, source) for name in names]))
        sys.stdout.buffer.write(b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
