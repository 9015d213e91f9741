"""What a source's last import read, so that unchanged files are not parsed again.

It never says what a store holds: a Batch from here is compared with the graph like any other.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import read_bytes
from reqgraph.sealed import read_sealed, write_sealed


class Cache:
    """JSON values by key, in one file. Saving drops those that nobody asked for. A file that is
    missing, damaged or written by other code counts as empty."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._changed = path, False
        self._unused: dict[str, Any] = orjson.loads((path and read_sealed(path)) or b"{}")
        self._used: dict[str, Any] = {}

    def get(self, key: str) -> Any:
        """Records come back as lists."""
        if key in self._unused:
            self._used[key] = self._unused.pop(key)
        return self._used.get(key)

    def put(self, key: str, value: object) -> None:
        self._used[key], self._changed = value, True

    def save(self) -> None:
        if self._path and (self._changed or self._unused):
            with suppress(orjson.JSONEncodeError):
                write_sealed(self._path, packed(self._used))


class Caches:
    """A folder with a `Cache` for each source. Nothing is written before `save`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: list[Cache] = []

    def of(self, source: str) -> Cache:
        self._open.append(Cache(self._path(source)))
        return self._open[-1]

    def save(self, sources: Collection[str]) -> None:
        """Only the caches of `sources` stay."""
        with suppress(OSError):
            for path in {*self._folder.glob("*.parsed")} - {*map(self._path, sources)}:
                path.unlink()
        for opened in self._open:
            opened.save()

    def _path(self, source: str) -> Path:
        return self._folder / f"{key_of([source])[:32]}.parsed"


def packed(value: object) -> bytes:
    return orjson.dumps(
        value, lambda other: tuple(other) if isinstance(other, tuple) else dict(other)
    )


def key_of(texts: Iterable[str]) -> str:
    return sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()


def content_key(path: Path, *context: str, megabytes: int | None = None) -> str:
    """Empty for a file that cannot be read, of which its reader will say why."""
    try:
        return key_of([sha256(read_bytes(path, megabytes)).hexdigest(), *context])
    except ReqgraphError:
        return ""
