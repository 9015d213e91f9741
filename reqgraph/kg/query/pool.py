"""Workers that stay warm between queries, for a program that runs long."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import get_args

from reqgraph.errors import ReqgraphError
from reqgraph.kg.query import TIME_LIMIT, Answer, BusyError, Language, Request, check_request
from reqgraph.kg.query.process import Worker
from reqgraph.kg.query.questions import saved_question
from reqgraph.kg.stores import Server

WAIT_SECONDS = 2.0  # for a turn; enough for a few usual queries ahead to end
ANSWER_MB = 64


class Workers:
    """Runs `most` queries at once, and keeps as many workers warm in each language.

    A query that finds none ready starts a stand-in, which stays until warm ones take its place.
    """

    def __init__(self, folder: Path, server: Server | None, most: int = 2) -> None:
        if most < 1:
            raise ReqgraphError("The number of queries at once must be 1 or more.")
        self._folder, self._server, self._most = folder.resolve(), server, most
        self._turns = threading.Semaphore(most)
        self._lock = threading.RLock()
        self._idle: list[Worker] = []
        self._working: set[Worker] = set()
        self._stand_ins: set[Worker] = set()
        self._closed = False

    def answer(self, request: Request) -> Answer:
        check_request(request)
        if not self._turns.acquire(timeout=WAIT_SECONDS):
            raise BusyError(
                f"Too many queries are running; the limit is {self._most}. Try again in a moment."
            )
        try:
            worker = self._take(request.language)
            try:
                return worker.answer(request._replace(megabytes=min(request.megabytes, ANSWER_MB)))
            finally:
                self._give_back(worker)
                self._fill(request.language)
        finally:
            self._turns.release()

    def warm(self) -> None:
        """Start the engines and bring the copies up to date, in the background."""
        with self._lock:
            for language in get_args(Language):
                for _ in self._ready(language):
                    self._prepare(self._take(language))
                self._fill(language)

    def close(self) -> None:
        """End all workers. A query that is running gets an error."""
        with self._lock:
            self._closed = True
            for worker in list(self._idle):
                self._drop(worker)
            for worker in self._working:
                worker.kill()

    def _ready(self, language: Language) -> list[Worker]:
        """The best is last: no stand-in, and the last one used, which is the warmest."""
        for worker in [worker for worker in self._idle if not worker.usable]:
            self._drop(worker)
        ready = [worker for worker in self._idle if worker.language == language]
        return sorted(ready, key=lambda worker: worker not in self._stand_ins)

    def _take(self, language: Language) -> Worker:
        with self._lock:
            if ready := self._ready(language):
                self._idle.remove(worker := ready[-1])
                self._working.add(worker)
            else:
                self._stand_ins.add(worker := self._start(language))
            return worker

    def _start(self, language: Language) -> Worker:
        if self._closed:
            raise ReqgraphError("The query workers have been closed.")
        try:
            worker = Worker(self._folder, self._server, language)
        except OSError as error:
            raise ReqgraphError(f"The query engine did not start: {error}") from error
        self._working.add(worker)
        return worker

    def _give_back(self, worker: Worker) -> None:
        with self._lock:
            self._working.remove(worker)
            self._idle.append(worker)
            for spare in self._ready(worker.language)[: -self._most]:
                self._drop(spare)

    def _drop(self, worker: Worker) -> None:
        self._idle.remove(worker)
        self._stand_ins.discard(worker)
        worker.close()

    def _fill(self, language: Language, *, retry: bool = True) -> None:
        with self._lock, suppress(ReqgraphError):
            warm = {*self._ready(language), *self._working} - self._stand_ins
            for _ in range(self._most - sum(worker.language == language for worker in warm)):
                self._prepare(self._start(language), retry=retry)

    def _prepare(self, worker: Worker, *, retry: bool = True) -> None:
        def work() -> None:
            text = saved_question("busiest-code").text(worker.language, ())
            try:
                with suppress(ReqgraphError):  # the first real query will meet it and report it
                    worker.answer(Request(worker.language, text, {}, 1, TIME_LIMIT), settle=True)
            finally:
                self._give_back(worker)
                if retry:  # the worker that built the copy is spent; a broken engine stays broken
                    self._fill(worker.language, retry=False)

        threading.Thread(target=work, daemon=True).start()
