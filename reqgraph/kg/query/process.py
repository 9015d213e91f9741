"""A worker process, as its parent sees it."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.kg.query import MEMORY_GB, Answer, Language, Request, out_of_time
from reqgraph.kg.stores import Server


class Worker:
    """For one thread at a time; only `kill` may come from another."""

    def __init__(self, folder: Path, server: Server | None, language: Language) -> None:
        self.language, self._spent = language, False
        cache = folder.resolve() / "cache"
        self._scratch = None if _writable(cache / language) else tempfile.TemporaryDirectory()
        cache = Path(self._scratch.name) if self._scratch else cache
        self._setup = pickle.dumps((folder.resolve(), cache, server, language))
        self._log = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "reqgraph.kg.query.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )

    @property
    def usable(self) -> bool:
        return not self._spent and self._process.poll() is None

    def answer(self, request: Request, *, settle: bool = False) -> Answer:
        """With `settle`, the worker also takes the time to get ready for many more queries."""
        assert self._process.stdin and self._process.stdout
        request = request._replace(parameters=dict(request.parameters))
        message = self._setup + pickle.dumps((request, settle))
        self._setup, self._spent = b"", True  # if this call is interrupted, a reply is left over
        self._log.truncate(0)
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            reply, self._spent = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._why_it_stopped(request) from None
        if isinstance(reply, ReqgraphError):
            raise reply
        assert isinstance(reply, Answer)
        return reply

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):  # a request may be stuck in the pipe
            self._process.__exit__(None, None, None)
        self._log.close()
        if self._scratch:
            self._scratch.cleanup()

    def _why_it_stopped(self, request: Request) -> ReqgraphError:
        self._log.seek(0)
        said = self._log.read().decode(errors="replace")
        if "Timeout (" in said:
            return out_of_time(request)
        return ReqgraphError(
            f"The query engine stopped; the query may nest too deeply or need over {MEMORY_GB} GB. "
            + said.strip().rpartition("\n")[2][:300]
        )


def _writable(copies: Path) -> bool:
    """Whether an engine's folder of copies can be made or changed, with its lock beside it."""
    nearest = next(folder for folder in copies.parents if folder.is_dir())
    places = (nearest, copies, copies.with_suffix(".lock"))
    return all(os.access(place, os.W_OK) for place in places if place.exists())
