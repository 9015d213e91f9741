"""The cells of a table as numbers. A row is a JSON object of cells by heading."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple

import numpy as np
import orjson

from reqgraph.ontology.ratings import rating_word
from reqgraph.services.estimates import amount, heading_key, size
from reqgraph.services.text.vectors import Array

Cells = Mapping[str, str]

CATEGORIES = 30  # the commonest of a column; rarer ones have too few rows to learn from
READABLE = 0.8  # of a column's cells, for it to be one of numbers; the rest count as empty


class Column(NamedTuple):
    """`kind` is number, rating, size or category. The `usual` cell stands in for a gap."""

    heading: str
    kind: str
    usual: str
    categories: list[str]

    def cell(self, row: Cells) -> str:
        """Empty if the row has nothing that this column can use."""
        text = row.get(heading_key(self.heading), "")
        if self.categories:
            return text if _folded(text) in self.categories else ""
        return "" if _read(self.kind, text) is None else text

    def encode(self, texts: Sequence[str]) -> Array:
        texts = [text or self.usual for text in texts]
        if self.categories:
            return np.array([[name == c for c in self.categories] for name in map(_folded, texts)])
        return np.array([[_read(self.kind, text)] for text in texts], float)


def rows_of(texts: Sequence[str]) -> list[Cells]:
    """Headings that differ only in case, punctuation or a hint in brackets are one."""
    return [{heading_key(h): cell for h, cell in reversed(orjson.loads(t).items())} for t in texts]


def fit_columns(texts: Sequence[str]) -> list[Column]:
    """Those that vary, and that are not mostly different words, as keys and sentences are."""
    headings = {heading_key(h): h for text in texts for h in reversed(orjson.loads(text))}
    rows, columns = rows_of(texts), []
    for key, heading in sorted(headings.items()):
        cells = [row[key] for row in rows if key in row]
        readings = {
            kind: [(number, cell) for cell in cells if (number := _read(kind, cell)) is not None]
            for kind in ("number", "rating", "size")
        }
        kind, numbers = max(readings.items(), key=lambda reading: len(reading[1]))
        if len(numbers) >= READABLE * len(cells):
            if len({number for number, _ in numbers}) > 1:
                columns.append(Column(heading, kind, median_low(numbers)[1], []))
        elif 1 < len(counts := Counter(map(_folded, cells))) <= len(cells) / 2:
            common = [name for name, _ in counts.most_common(CATEGORIES)]
            usual = next(cell for cell in cells if _folded(cell) == common[0])
            columns.append(Column(heading, "category", usual, common))
    return columns


def encode(columns: Sequence[Column], rows: Sequence[Cells]) -> list[Array]:
    """A block for each column: one number, or a 0 or 1 for each category."""
    return [column.encode([column.cell(row) for row in rows]) for column in columns]


@lru_cache(maxsize=65_536)
def _read(kind: str, text: str) -> float | None:
    if kind != "number":
        return rating_word(text) if kind == "rating" else size(text)
    found = size(digits) if amount(digits := text.removeprefix("-")) else None
    return -found if found and digits != text else found


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
