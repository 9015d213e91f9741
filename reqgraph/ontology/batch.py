"""What loaders and services hand to the project."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import quote

Value = str | int | float | bool

NODE_PREFIX = "urn:reqgraph:node/"
MIXED_CASE_UNIT = re.compile(r"\d\s*(m[A-Z]h?|[kKMGT]b(?:ps)?)\b")
PLAIN_KEY = re.compile(r"[A-Za-z0-9_.~-]*")  # `quote` would leave it as it is
MADE_KEY = re.compile(r"[RSV]-[0-9a-f]{8}(-\d+)?")


class Node(NamedTuple):
    """A node of class `kind`, known by its source, its sheet or file (`part`) and its key (`id`).

    `digest` changes when the node's meaning does, and that makes its links suspect.
    """

    uri: str
    kind: str
    id: str
    source: str = ""
    part: str = ""
    digest: str = ""
    retired: bool = False
    properties: Mapping[str, Value] = MappingProxyType({})

    def text(self, name: str) -> str:
        return str(self.properties.get(name, ""))


class Claim(NamedTuple):
    """A link between two URIs. A file's evidence is a place in it; a service gives reasons."""

    source: str
    relation: str
    target: str
    evidence: str = ""
    score: float | None = None


class Mention(NamedTuple):
    """A link whose ends are names (a key, a path, a class, a URI) that may not be imported yet.

    An `incidental` mention is a word that only looks like a key: nobody is told if none matches.
    """

    source: str
    relation: str
    target: str
    where: str
    incidental: bool = False


class Problem(NamedTuple):
    where: str
    why: str


class Table(NamedTuple):
    """How a table was read: by field, the heading of its column and the first value there."""

    place: str
    kind: str
    headings: list[str]
    fields: dict[str, str]
    first: dict[str, str]


@dataclass
class Batch:
    """`read` counts the input's records; `notes` say how they were understood."""

    nodes: list[Node] = field(default_factory=list)
    links: list[Claim] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    read: int = 0
    tables: list[Table] = field(default_factory=list)


def node_uri(source: str, part: str, key: str) -> str:
    return f"{_uri_start(source, part)}{key if PLAIN_KEY.fullmatch(key) else quote(key, safe='')}"


@lru_cache(maxsize=64)
def _uri_start(source: str, part: str) -> str:
    return f"{NODE_PREFIX}{quote(source, safe='')}/{quote(part, safe='')}/"


def wording(item: Node) -> str:
    return f"{item.text('title')}\n{item.text('text')}".strip()


def file_order(node: Node) -> tuple[str, str, int, str]:
    return node.source, node.part, int(node.properties.get("row", 0)), node.id


def made_key(kind: str, meaning: str) -> str:
    """The key of an item that has none. `MADE_KEY` matches it, with the number of a repeat."""
    return {"Section": "S-", "Review": "V-"}.get(kind, "R-") + meaning[:8]


def meaning_digest(*texts: str) -> str:
    """Spacing, a final full stop and letter case carry no meaning, except in a unit such as mW."""
    units = [unit for text in texts for unit in MIXED_CASE_UNIT.findall(text)]
    plain = [" ".join(text.casefold().split()).rstrip(". ") for text in texts]
    return digest("\n".join(plain + units))


def digest(text: str) -> str:
    # 56 bits: short enough to show as a link's id, and a million links collide once in 100,000.
    return blake2b(text.encode(), digest_size=7).hexdigest()
