"""The process that answers queries in one language, one at a time, until its parent goes.

It reads its setup and then requests from standard input, and writes a reply to each, with
whether a fresh process should take its place.
"""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from reqgraph.errors import ReqgraphError
from reqgraph.kg.query import MEMORY_GB, Answer, DamagedCopyError, Language, Request, sparql
from reqgraph.kg.query.copies import Copies
from reqgraph.kg.query.mirror import Mirror, mirror_of
from reqgraph.kg.stores import Server, open_store

SERVER_GRACE = 3  # seconds; Neo4j stops a query itself, but looks only every two


class OnCopy:
    def __init__(
        self, folder: Path, cache: Path, server: Server | None, language: Language
    ) -> None:
        engine = import_module(f"reqgraph.kg.query.{language}")
        self.copies = Copies(open_store(folder, server), engine, cache / language)
        self.mirror: Mirror | None = None
        self.spent = False

    def answer(self, request: Request, *, settle: bool) -> Answer:
        if self.mirror and self.mirror.catch_up(self.copies.store):
            with _limits(request.timeout, memory=True):
                return sparql.answer(self.mirror.quads, request)
        try:
            found = self._from_disk(request, anew=False)
        except DamagedCopyError:
            found = self._from_disk(request, anew=True)
        finally:
            # Building a copy takes many times the memory that a query does, and keeps it.
            self.spent = self.copies.built or self.mirror is not None
        if settle and request.language == "sparql" and not self.spent:
            self.mirror = mirror_of(self.copies)
        return found

    def _from_disk(self, request: Request, *, anew: bool) -> Answer:
        with (
            self.copies.current(anew=anew) as (copy, _),
            _limits(request.timeout, memory=request.language != "cypher"),
        ):
            return self.copies.engine.answer(copy, request)


class OnServer:
    spent = False

    def __init__(self, server: Server) -> None:
        from reqgraph.kg.neo4j.store import Neo4jStore

        self.store = Neo4jStore(server)

    def answer(self, request: Request, *, settle: bool) -> Answer:
        from reqgraph.kg.neo4j.cypher import run_cypher

        with _limits(request.timeout + SERVER_GRACE, memory=True):
            return run_cypher(self.store, request)


@contextmanager
def _limits(seconds: float, *, memory: bool) -> Iterator[None]:
    """Past either limit the process ends. Java keeps to the memory limit by itself."""
    before = None
    if sys.platform == "linux" and memory:
        import resource

        before = resource.getrlimit(resource.RLIMIT_DATA)
        if before[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_GB << 30, before[1]))
    # A watchdog in C, which fires inside an engine's native code too.
    faulthandler.dump_traceback_later(max(seconds, 1e-3), exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        if sys.platform == "linux" and before:
            resource.setrlimit(resource.RLIMIT_DATA, before)


def _listen(inbox: SimpleQueue[Any]) -> None:
    """The input closes however the parent ends, and then so does a query that is running."""
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def main() -> None:
    gc.set_threshold(200_000)  # collecting at the default rate doubles the time to read a graph
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what Ctrl-C means is for the parent to say
    out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what an engine prints must not end up in a reply
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=[inbox], daemon=True).start()
    folder, cache, server, language = inbox.get()
    remote = server and language == "cypher"
    source = OnServer(server) if remote else OnCopy(folder, cache, server, language)
    while True:
        reply: Answer | ReqgraphError
        request, settle = inbox.get()
        try:
            reply = source.answer(request, settle=settle)
        except ReqgraphError as error:
            reply = type(error)(str(error))
        except OSError as error:
            reply = ReqgraphError(
                f"No copy for queries can be made in {cache}. Is its disk full? {error}"
            )
        pickle.dump((reply, source.spent), out)
        out.flush()
        del reply


if __name__ == "__main__":
    try:
        main()
    except BaseException as error:
        print(f"\n{type(error).__name__}: {' '.join(str(error).split())}", flush=True)
        os._exit(1)  # winding down would wait for Java and for the thread that listens
