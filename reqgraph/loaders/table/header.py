"""Which row of a sheet is its header, and which column holds what."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from reqgraph.loaders.table.sheets import HEADER_ROWS, Row

TableKind = Literal["requirements", "links"]


def fold(heading: str) -> str:
    """`Req_ID`, `req id` and Jira's `Custom field (Req ID)` are one heading."""
    return re.sub(r"[^\w#]|_", "", heading.casefold()).removeprefix("customfield")


_SPELLINGS = tomllib.loads(Path(__file__).parents[1].joinpath("fields.toml").read_text("utf-8"))
PEOPLE = re.compile(_SPELLINGS["people"])
ALIASES: dict[TableKind, dict[str, list[str]]] = {
    kind: {field: list(map(fold, names)) for field, names in _SPELLINGS[kind].items()}
    for kind in ("links", "requirements")
}


class Header(NamedTuple):
    """`fields` gives each field's place in a row."""

    row: Row
    kind: TableKind
    fields: Mapping[str, int]


def find_header(
    rows: list[Row], kind: TableKind | None, mapping: Mapping[str, str]
) -> Header | None:
    """The first of the top rows that names most fields."""
    headers = [h for row in rows[:HEADER_ROWS] if (h := read_header(row, kind, mapping))]
    header = max(headers, key=lambda h: len(h.fields), default=None)
    if header and "id" not in header.fields and "id" not in mapping:
        return _with_key_column(header, rows[rows.index(header.row) + 1 :])
    return header


def read_header(row: Row, kind: TableKind | None, mapping: Mapping[str, str]) -> Header | None:
    headings = [fold(cell) for cell in row.cells]
    links, items = (_assign(headings, ALIASES[k], mapping) for k in ("links", "requirements"))
    has_text = "text" in items or "title" in items
    has_ends = kind != "requirements" and links.keys() >= ALIASES["links"].keys()
    # A requirement table, too, may have the columns Source, Type and Target.
    if has_ends and (
        kind or not has_text or "id" not in items or headings[links["relation"]] != "type"
    ):
        return Header(row, "links", {field: links[field] for field in ALIASES["links"]})
    return Header(row, "requirements", items) if has_text and kind != "links" else None


def _assign(
    headings: list[str], aliases: Mapping[str, list[str]], mapping: Mapping[str, str]
) -> dict[str, int]:
    """The user's choices come first, and each column serves one field."""
    wanted = {field: [fold(column)] for field, column in mapping.items()}
    wanted |= {field: names for field, names in aliases.items() if field not in mapping}
    fields: dict[str, int] = {}
    for field, names in wanted.items():
        places = (headings.index(name) for name in names if name and name in headings)
        if (place := next((p for p in places if p not in fields.values()), None)) is not None:
            fields[field] = place
    return fields


def _with_key_column(header: Header, rows: list[Row]) -> Header:
    """Under any other heading, a first column of values such as `PAY-3` still holds the keys."""
    first = next(place for place, cell in enumerate(header.row.cells) if cell)
    values = [row.cells[first] for row in rows if first < len(row.cells) and row.cells[first]]
    others = {field: place for field, place in header.fields.items() if place != first}
    keys = all(re.fullmatch(r"[^\W\d][\w.-]*\d\w?", value) for value in values)
    if keys and len(set(values)) == len(values) > 0 and others.keys() & {"text", "title"}:
        return header._replace(fields={"id": first, **others})
    return header
