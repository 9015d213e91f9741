"""The replies that were paid for, and what they cost."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson


class Reply(NamedTuple):
    content: str
    finish: str
    refused: bool
    prompt_tokens: int
    completion_tokens: int


class Spent(NamedTuple):
    model: str
    replies: int
    prompt_tokens: int
    completion_tokens: int


class Replies:
    """The counts are outside `cache/`, so that deleting it does not reset them."""

    def __init__(self, folder: Path) -> None:
        self._cache, self._log = folder / "cache" / "llm", folder / "llm-tokens.jsonl"

    def get(self, key: str) -> Reply | None:
        try:
            return Reply(*orjson.loads((self._cache / key).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, key: str, model: str, reply: Reply) -> None:
        self._cache.mkdir(parents=True, exist_ok=True)
        (self._cache / key).write_bytes(orjson.dumps(tuple(reply)))
        with self._log.open("ab") as log:
            log.write(orjson.dumps([model, reply.prompt_tokens, reply.completion_tokens]) + b"\n")

    def spent(self) -> list[Spent]:
        found = defaultdict(list)
        for line in self._log.read_bytes().splitlines() if self._log.exists() else ():
            with suppress(ValueError, TypeError):
                model, sent, received = orjson.loads(line)
                found[model].append((1, int(sent), int(received)))
        return [Spent(model, *map(sum, zip(*rows, strict=True))) for model, rows in found.items()]
