"""Work that is kept between analyses. It may be lost or damaged at any time, and costs only time.

Each name is one file with its latest result, so the folder is as large as the project and no
larger. A file starts with one digest of reqgraph's code, the work's inputs and the result. That
tells a stale file from a good one, and so too a damaged one or one that two processes both wrote.
"""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import orjson
import scipy
import Stemmer

from reqgraph.ontology.batch import digest
from reqgraph.services.records import reader, written

Record = TypeVar("Record", bound=tuple[Any, ...])
Item = TypeVar("Item")
Result = TypeVar("Result")

SHAPING = (".py", ".toml", ".json", ".npz", ".ttl")  # code, word lists, weights and the ontology
SEAL = sha256().digest_size


class Cache:
    """With no folder nothing is kept."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder and folder / "analysis"

    def whole(
        self, name: str, record: type[Record], work: Callable[[], Record], *inputs: object
    ) -> Record:
        """`inputs` must hold all that `work` reads. The record's fields are arrays or JSON. Tuples
        within them come back as lists, the first time too, so that no later run can differ."""
        key = _json(inputs)
        if (content := self._load(name, key)) is None:
            self._save(name, key, content := _packed(work()))
        return record(*_unpacked(content))

    def each(
        self, name: str, work: Callable[[Item], Result], items: Sequence[Item], *inputs: object
    ) -> list[Result]:
        """`work` on each item that is new since the last time. It must declare what it returns."""
        key, marks = _json(inputs), [digest(_json(item).decode()) for item in items]
        kept = orjson.loads(self._load(name, key) or b"{}")
        read = reader(get_type_hints(work)["return"]) or (lambda value: value)
        found, texts = {}, {}
        for mark, item in dict(zip(marks, items, strict=True)).items():
            found[mark] = read(json.loads(kept[mark])) if mark in kept else work(item)
            texts[mark] = kept.get(mark) or written(found[mark])
        if texts.keys() != kept.keys():
            self._save(name, key, _json(texts))
        return [found[mark] for mark in marks]

    def _load(self, name: str, key: bytes) -> bytes | None:
        if self._folder:
            with suppress(OSError), (self._folder / name).open("rb", buffering=0) as file:
                seal, content = file.read(SEAL), file.read()
                return content if seal == _seal(name, key, content) else None
        return None

    def _save(self, name: str, key: bytes, content: bytes) -> None:
        if self._folder:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                with (self._folder / name).open("wb") as file:
                    file.writelines((_seal(name, key, content), content))


@cache
def code_version() -> str:
    """It changes with any file of reqgraph that can shape a result, and with the libraries."""
    found = sha256(_json([sys.version, np.__version__, scipy.__version__, Stemmer.version()]))
    for path in sorted(p for p in Path(__file__).parents[1].rglob("*") if p.suffix in SHAPING):
        found.update(path.read_bytes())
    return found.hexdigest()


def _seal(name: str, key: bytes, content: bytes) -> bytes:
    found = sha256(f"{code_version()} {name} {len(key)} ".encode())
    found.update(key)
    found.update(content)
    return found.digest()


def _json(value: object) -> bytes:
    def plain(other: Any) -> object:
        return [*other] if isinstance(other, tuple) else {**other}

    return orjson.dumps(value, plain, orjson.OPT_NON_STR_KEYS)


def _packed(fields: Sequence[object]) -> bytes:
    """A line of JSON with null in the place of each array, and then the arrays."""
    file = BytesIO()
    file.write(_json([None if isinstance(f, np.ndarray) else [f] for f in fields]) + b"\n")
    for field in fields:
        if isinstance(field, np.ndarray):
            np.save(file, field, allow_pickle=False)
    return file.getvalue()


def _unpacked(content: bytes) -> list[Any]:
    file = BytesIO(content)
    return [f[0] if f else np.load(file, allow_pickle=False) for f in orjson.loads(file.readline())]
