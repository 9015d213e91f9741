"""Which rows of a table are headings or tests, and which rows stand under which."""

import re
from collections.abc import Mapping, Sequence
from statistics import median

from reqgraph.loaders.fields import PATTERNS, class_named, fold, is_type_column
from reqgraph.loaders.table.header import SAMPLE, Header, column, mostly
from reqgraph.loaders.table.sheets import Row
from reqgraph.ontology.batch import Node

HEADING_WORDS = 8
NUMBER = re.compile(r"\d+(\.\d+)*(?=\.?(\s|$))")
SENTENCE = re.compile(rf"[.!?]$|{PATTERNS['statement'].pattern}", PATTERNS["statement"].flags)


class Outline:
    """The last item at each level so far."""

    def __init__(self, root: Node | None = None) -> None:
        self._open: list[tuple[int, Node | None]] = [(-1, root)]

    def above(self, level: int | None = None) -> Node | None:
        """The parent of an item at `level`, or below all levels."""
        while level is not None and self._open[-1][0] >= level:
            self._open.pop()
        return self._open[-1][1]

    def enter(self, level: int, node: Node) -> None:
        self._open.append((level, node))


def heading_level(values: Mapping[str, str]) -> int:
    for field in ("title", "text", "id"):
        if number := NUMBER.match(values.get(field, "")):
            return number[0].removesuffix(".0").count(".")
    return 0


def type_column(header: Header, rows: Sequence[Row]) -> int | None:
    """A Type of Test beside Inspection or Analysis is a way to verify, not a kind of item."""
    for at, heading in enumerate(header.row.cells):
        if is_type_column(heading):
            types = set(column(rows, at))
            if {"Requirement"} < {*map(class_named, types), "Requirement"} and not any(
                map(PATTERNS["verification"].fullmatch, types)
            ):
                return at
    return None


def heading_rows(header: Header, rows: Sequence[Row]) -> dict[int, dict[str, str]]:
    """By row number, the `id` and `title` of each row that only heads the rows below it."""
    fields, sample = header.fields, rows[:SAMPLE]
    key_at, text_at, title_at = (fields.get(field) for field in ("id", "text", "title"))
    worded = {at for field, at in fields.items() if field in ("text", "title", "goal")}
    usual = median(sum(map(bool, row.cells)) for row in sample) if sample else 0
    sentences = text_at is not None and mostly(column(sample, text_at), SENTENCE)
    chapters = title_at is not None and "heading" in fold(header.row.cells[title_at])
    found = {}
    for (number, cells), (_, below) in zip(rows, [*rows[1:], Row(0, [])], strict=False):
        key = "" if key_at is None else cells[key_at]
        if chapters and text_at is not None and cells[title_at or 0] and not cells[text_at]:
            found[number] = {"id": key, "title": cells[title_at or 0]}
            continue
        filled = set(cells) - {""}
        if len(filled) > 2 or not below:
            continue
        title = max(filled - {key}, default=key)
        at = cells.index(title)
        if len(title.split()) > HEADING_WORDS or SENTENCE.search(title):
            continue
        if len(filled) == 2:  # a number, with the next row numbered below it
            heads = (
                bool(key)
                and sentences
                and below[key_at or 0].startswith(key.removesuffix(".0").rstrip(".") + ".")
            )
        elif at == key_at:
            heads = " " in title or not re.search(r"\d", title)
        elif at in worded:
            heads = usual > 2 or sentences
        else:
            heads = at < min(worded)
        if heads:
            found[number] = {"id": key if len(filled) == 2 else "", "title": title}
    return found
