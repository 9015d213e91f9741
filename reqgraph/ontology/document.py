"""The words of a code unit, as the code loader writes them and tracing reads them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import orjson

Field = Literal[
    "package",
    "class",
    "inheritance",
    "method",
    "attribute",
    "parameter",
    "local",
    "comment",
    "call",
    "access",
    "type",
    "string",
]


class Entry(NamedTuple):
    """A name or a comment, the line where it first stands, and how often the unit has it."""

    field: Field
    text: str
    line: int
    times: int


def pack(entries: Iterable[Entry]) -> str:
    """The value of a code unit's `document` property."""
    return orjson.dumps([tuple(entry) for entry in entries]).decode()


def unpack(document: str) -> list[Entry]:
    return list(map(Entry._make, orjson.loads(document)))
