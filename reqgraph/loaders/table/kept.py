"""The columns that serve no field: kept under their headings, unless they name people."""

import re
from collections.abc import Collection, Mapping, Sequence

from reqgraph.loaders.fields import PEOPLE
from reqgraph.loaders.items import Items
from reqgraph.loaders.table.header import column, mostly
from reqgraph.loaders.table.sheets import Row
from reqgraph.ontology.batch import Table

SHOWN = 200  # characters of a first value
ADDRESS = re.compile(r"^[^@\n]{1,100}@[\w-]+\.[\w.-]+>?([,;]|$)")
# Jira writes a comment, an attachment or logged work with the date and the author around it.
SIGNED = re.compile(r"(?i)[ck]omment|attachment|log work")
SIGNATURE = re.compile(r"((?:^|;)\d[\w/., -]{5,14} \d{1,2}:\d\d[^;]{0,9};)[^;]*;")


def kept_columns(
    items: Items,
    place: str,
    headings: Sequence[str],
    rows: Sequence[Row],
    used: Collection[int],
    people: re.Pattern[str] = PEOPLE,
) -> dict[str, int]:
    kept: dict[str, int] = {}
    left_out: dict[str, None] = {}
    for at, heading in enumerate(headings):
        if at in used or not (values := column(rows, at)):
            continue
        if people.search(heading) or mostly(values, ADDRESS):
            left_out[repr(heading)] = None
            continue
        for row in rows if SIGNED.match(heading) else ():
            row.cells[at] = SIGNATURE.sub(r"\1", row.cells[at], count=1)
        kept[
            heading if heading and heading not in kept else f"{heading} (column {at + 1})".strip()
        ] = at
    if left_out:
        items.note_at(place, f"not stored, as they may name people: {', '.join(left_out)}")
    return kept


def describe(
    items: Items,
    place: str,
    kind: str,
    headings: Sequence[str],
    fields: Mapping[str, int],
    rows: Sequence[Row],
) -> None:
    named = {field: headings[at] for field, at in fields.items()}
    used = ", ".join(f"{field} = {heading!r}" for field, heading in named.items())
    items.note_at(place, f"{kind} with {used}")
    first = {
        field: next((row.cells[at][:SHOWN] for row in rows if row.cells[at]), "")
        for field, at in fields.items()
    }
    items.tables.append(Table(place, kind, list(headings), named, first))
