"""Many questions to the named model: cached, capped, counted, and a few at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.progress import Progress, silent
from reqgraph.services.llm.prompts import Answer, Prompt
from reqgraph.services.llm.replies import Replies, Reply
from reqgraph.services.llm.settings import OFF, Settings, read_settings

MAX_CALLS = 200
STREAK = 5  # failures in a row, each after its retries, at which the server counts as down
TOKEN = 3  # bytes; English has about four, so this errs towards too long


class Usage(NamedTuple):
    """Each distinct question ends in one of the counts from `answered` to `unasked`.

    `cached` and `calls` say where the replies came from. The tokens are those of the calls.
    """

    calls: int = 0
    cached: int = 0
    answered: int = 0
    refused: int = 0
    cut_off: int = 0
    malformed: int = 0
    failed: int = 0
    too_long: int = 0
    unasked: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Client:
    """`unsent` has the requests of a dry run, and `failure` the last failed call's cause."""

    def __init__(self, settings: Settings, folder: Path, max_calls: int, dry_run: bool) -> None:
        self.settings, self.model, self.dry_run = settings, settings.model, dry_run
        self.unsent: list[dict[str, Any]] = []
        self.failure = ""
        self._replies, self._max_calls = Replies(folder), max_calls
        self._counts: Counter[str] = Counter()

    @property
    def usage(self) -> Usage:
        return Usage(**self._counts)

    def ask(
        self, prompt: Prompt, questions: Sequence[Mapping[str, object]], progress: Progress = silent
    ) -> list[Answer | None]:
        """None stands for no answer. Raises if the server is down or refuses access."""
        bodies = [self._body(prompt, question) for question in questions]
        keys = [sha256(orjson.dumps([self.settings.url, body])).hexdigest() for body in bodies]
        room = (self.settings.context - self.settings.max_tokens) * TOKEN
        replies, due = {}, dict[str, dict[str, Any]]()
        for key, body in dict(zip(keys, bodies, strict=True)).items():
            if reply := self._replies.get(key):
                replies[key] = reply
                self._counts["cached"] += 1
            elif sum(len(message["content"].encode()) for message in body["messages"]) > room:
                self._counts["too_long"] += 1
            elif len(due) + len(self.unsent) + self._counts["calls"] < self._max_calls:
                due[key] = body
            else:
                self._counts["unasked"] += 1
        if self.dry_run:
            self.unsent += due.values()
            self._counts["unasked"] += len(due)
        elif due:
            replies |= self._call(due, prompt.step, progress)
        answers = {key: self._answer(prompt, reply) for key, reply in replies.items()}
        return [answers.get(key) for key in keys]

    def _body(self, prompt: Prompt, question: Mapping[str, object]) -> dict[str, Any]:
        form = {"name": "reply", "strict": True, "schema": prompt.schema}
        return {
            "model": self.model,
            "messages": [
                {"role": "system", "content": prompt.instructions},
                {"role": "user", "content": orjson.dumps(question).decode()},
            ],
            "response_format": {"type": "json_schema", "json_schema": form},
            "temperature": 0,
            "max_tokens": self.settings.max_tokens,
        }

    def _answer(self, prompt: Prompt, reply: Reply) -> Answer | None:
        answer = None
        if reply.refused:
            outcome = "refused"
        elif reply.finish != "stop":
            outcome = "cut_off"
        else:
            answer = prompt.read(reply.content)
            outcome = "malformed" if answer is None else "answered"
        self._counts[outcome] += 1
        return answer

    def _call(
        self, due: Mapping[str, dict[str, Any]], step: str, progress: Progress
    ) -> dict[str, Reply]:
        from reqgraph.services.llm.server import CallError, Server

        replies: dict[str, Reply] = {}
        lock, streak, stopped = Lock(), 0, False

        def call(key: str) -> None:
            nonlocal streak, stopped
            if stopped:
                return
            try:
                reply = server.complete(due[key])
            except CallError as error:
                with lock:
                    self._counts.update(calls=1, failed=1)
                    self.failure, streak = str(error), streak + 1
                    stopped |= error.fatal or streak >= STREAK
                return
            with lock:
                replies[key], streak = reply, 0
                self._counts.update(calls=1, prompt_tokens=reply.prompt_tokens)
                self._counts.update(completion_tokens=reply.completion_tokens)
                self._replies.put(key, self.model, reply)

        before = self._counts["calls"]
        progress(step, 0, len(due))
        with (
            closing(Server(self.settings)) as server,
            ThreadPoolExecutor(self.settings.workers) as pool,
        ):
            try:
                for done, _ in enumerate(pool.map(call, due), 1):
                    progress(step, done, len(due))
            except BaseException:
                stopped = True  # calls under way are paid for, so they finish and are kept
                raise
        if stopped:
            raise ReqgraphError(
                f"{self.settings.url}: {self.failure} Calls made before stopping: "
                f"{self._counts['calls'] - before}. The replies so far are kept for the next run."
            )
        return replies


def open_client(folder: Path, *, max_calls: int | None = None, dry_run: bool = False) -> Client:
    """`max_calls`, by default MAX_CALLS, holds for the client's whole life."""
    if (settings := read_settings(folder)) is None:
        raise ReqgraphError(OFF)
    if max_calls is not None and max_calls < 0:
        raise ReqgraphError("--max-calls is 0 or more.")
    return Client(settings, folder, MAX_CALLS if max_calls is None else max_calls, dry_run)
