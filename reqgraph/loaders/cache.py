"""What a source's last import read, so that unchanged files are not parsed again.

It never says what a store holds: a Batch from here is compared with the graph like any other.
"""

import os
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import read_bytes

_SEAL = sha256().digest_size


class Cache:
    """JSON values by key, in one file. Saving drops those that nobody asked for. A file that is
    missing, damaged or written by other code counts as empty."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._changed = path, False
        self._unused: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        with suppress(OSError):
            data = memoryview(path.read_bytes() if path else b"")
            if data and data[:_SEAL] == _seal(data[_SEAL:]):
                self._unused = orjson.loads(data[_SEAL:])

    def get(self, key: str) -> Any:
        """Records come back as lists."""
        if key in self._unused:
            self._used[key] = self._unused.pop(key)
        return self._used.get(key)

    def put(self, key: str, value: object) -> None:
        self._used[key], self._changed = value, True

    def save(self) -> None:
        if self._path and (self._changed or self._unused):
            with suppress(OSError, orjson.JSONEncodeError):
                data = packed(self._used)
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.unlink(missing_ok=True)
                with self._path.open("xb") as file:  # the seal tells if it is left half written
                    file.write(_seal(data))
                    file.write(data)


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


def _seal(data: bytes | memoryview) -> bytes:
    seal = sha256(_program())
    seal.update(data)
    return seal.digest()


@cache
def _program() -> bytes:
    """Stands for Python, the version of each installed package, and the readers' code and data."""
    names = [sys.version]
    for place in dict.fromkeys(sys.path):  # asking importlib.metadata takes far longer
        with suppress(OSError):
            names += sorted(n for n in os.listdir(place) if n.endswith("-info"))  # noqa: PTH208
    program = sha256(ascii(names).encode())
    package = Path(__file__).parents[1]
    paths = [package / "errors.py"]
    for layer in ("loaders", "ontology"):
        for folder, _, files in os.walk(package / layer):
            paths += [Path(folder, name) for name in files if "__pycache__" not in folder]
    for path in sorted(paths, key=str):
        program.update(path.read_bytes())
    return program.digest()
