"""Work that is kept between analyses. Each name is one sealed file with its latest result."""

import json
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np
import orjson

from reqgraph.ontology.batch import digest
from reqgraph.sealed import read_sealed, write_sealed
from reqgraph.services.records import reader, written

Record = TypeVar("Record", bound=tuple[Any, ...])
Item = TypeVar("Item")
Result = TypeVar("Result")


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
        return read_sealed(self._folder / name, key) if self._folder else None

    def _save(self, name: str, key: bytes, content: bytes) -> None:
        if self._folder:
            write_sealed(self._folder / name, content, key)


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
