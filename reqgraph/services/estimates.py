"""The figures in users' own columns, such as an estimate or a probability."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import orjson

from reqgraph.ontology.batch import Node
from reqgraph.ontology.ratings import rating_word, spellings

AMOUNT = re.compile(
    r"[~≈]?\s*+[$€£₹]?\s*+(?:(?P<grouped>[1-9]\d{0,2}(?:[,'\s]\d{3}){1,4}(?:\.\d+)?)"
    r"|(?P<plain>\d{1,15}(?:[.,]\d+)?|[.,]\d+))\s*(?P<unit>[^\W\d]*|[%$€£₹])"
)


class Cell(NamedTuple):
    heading: str
    text: str


def cells(nodes: Iterable[Node], headings: Sequence[str]) -> dict[str, Cell]:
    """By URI. Each sheet gives one column: the first of `headings` that it has."""
    ranks = {heading_key(heading): rank for rank, heading in reversed(list(enumerate(headings)))}
    sheets: dict[tuple[str, str], dict[str, dict[str, Cell]]] = defaultdict(dict)
    for node in nodes:
        for heading, text in orjson.loads(node.text("columns") or "{}").items():
            if heading_key(heading) in ranks:
                column = sheets[node.source, node.part].setdefault(heading, {})
                column[node.uri] = Cell(heading, text)
    found: dict[str, Cell] = {}
    for columns in sheets.values():
        found |= columns[min(columns, key=lambda heading: ranks[heading_key(heading)])]
    return found


@lru_cache(maxsize=4096)
def heading_key(heading: str) -> str:
    """Jira's `Custom field (Story Points)` and `Story points (est.)` are `storypoints`."""
    plain = re.sub(r"^custom field \((.*)\)$", r"\1", heading.strip().casefold())
    return re.sub(r"[(\[].*|[\W_]", "", plain)


def amount(text: str) -> tuple[float, str] | None:
    """The number and its unit in a cell such as `3,5`, `$1,200`, `5 days` or `40%`."""
    if not (found := AMOUNT.fullmatch(text.strip())):
        return None
    digits = re.sub(r"[,'\s]", "", found["grouped"] or "") or found["plain"].replace(",", ".")
    return float(digits), found["unit"].casefold()


def size(text: str) -> float | None:
    """A number that orders the cells of one column: `4h`, `2 weeks`, `$3k`, `XL` or `High`."""
    if found := amount(text):
        units = spellings()["units"].items()
        return found[0] * next((float(worth) for worth, names in units if found[1] in names), 1)
    named: float | None = spellings()["sizes"].get(text.casefold()) or rating_word(text)
    return named
