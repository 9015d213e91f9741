"""Which tables of a document hold requirements, and in what shape."""

import re
from collections.abc import Mapping, Sequence

from reqgraph.loaders.document import wording
from reqgraph.loaders.table import Header, Row, find_header
from reqgraph.loaders.table.header import column

_NAMED = re.compile(r"(?i)\breq|stor(y|ies)|anforderung|exigence")
Rows = Sequence[Sequence[str]]


def card(rows: Rows) -> list[tuple[str, str]]:
    """The labels and values of a table that describes one item, with its labels down the side."""
    filled = [[cell for cell in row if cell] for row in rows[:60] if any(row)]
    if not filled or len(rows) > 60:
        return []
    pairs: list[tuple[str, str]] = []
    for row in filled:
        if len(row) == 2 or (len(row) == 4 and wording.field_of(row[2].rstrip(": "))):
            labels = (label.rstrip(": ") for label in row[::2])
            pairs += zip(labels, row[1::2], strict=True)
        elif len(row) > 1:
            return []
    if not any(wording.field_of(label) in ("text", "title") for label, _ in pairs[1:]) and not (
        pairs and wording.field_of(pairs[0][0]) == "text" and wording.states(pairs[0][1])
    ):
        return []
    label, value = pairs[0]
    if wording.KEY.fullmatch(label):
        return [("ID", label), ("Title", value), *pairs[1:]]
    if wording.KEY.fullmatch(value) and re.search(r"(?i)\bid$|^use.?case$", label):
        return [("ID", value), *((re.sub(r"(?i)^use.?case ", "", n), v) for n, v in pairs[1:])]
    if len(filled[0]) == 1 and (split := wording.split_key(filled[0][0]))[0]:
        return [("ID", split[0]), ("Title", split[1]), *pairs]
    # `ID | Description` above the labels is a header, not a field.
    return pairs[1:] if wording.field_of(value) or value.lower() == "value" else pairs


def labelled(rows: Rows) -> list[tuple[str, str]]:
    """The fields in a table beside an item's text, such as its priority and its owner."""
    pairs = [(row[0].rstrip(": "), row[1]) for row in rows if len(row) == 2 and any(row)]
    pairs = pairs[1:] if pairs and pairs[0][1].lower() == "value" else pairs
    fields = [wording.split_attribute(f"{label}: {value}")[0] for label, value in pairs]
    return pairs if {"priority", "state"}.intersection(fields) and _most(fields) else []


def has_keys(rows: Rows) -> bool:
    return _most([bool(wording.split_key(row[0])[0]) for row in rows if row and row[0]])


def requirement_table(
    cells: Rows, role: str, mapping: Mapping[str, str]
) -> tuple[Header, list[Row]] | None:
    """A column called Description is not enough: glossaries and lists of ports have one too."""
    width = max(map(len, cells))
    rows = [
        Row(n, [*row, *[""] * (width - len(row))])
        for n, row in enumerate(cells, 1)
        if "".join(row).strip(".… ")
    ]
    header = find_header(rows, "requirements", mapping) if rows else None
    if not header or role == "boilerplate":
        return None
    body = [row for row in rows if row.number > header.row.number]
    place = next(header.fields[f] for f in ("goal", "text", "title") if f in header.fields)
    texts = column(body, place)
    if "id" not in header.fields and _most([bool(wording.split_key(t)[0]) for t in texts]):
        return _with_keys_apart(header, body, place, mapping)
    keys = column(body, header.fields["id"]) if "id" in header.fields else []
    names = " ".join(header.row.cells[at] for at in (place, header.fields.get("id", place)))
    if texts and (
        _most(list(map(wording.binds, texts)))
        or "text" in mapping
        or "goal" in header.fields
        or (_NAMED.search(names) and (keys or _is_called(header, place)))
        or _most([bool(wording.USUAL_PREFIX.fullmatch(wording.prefix(key))) for key in keys])
        or (role in ("wanted", "features") and (keys or _most(list(map(wording.states, texts)))))
    ):
        return header, rows
    return None


def _is_called(header: Header, place: int) -> bool:
    """`Requirement` heads a column of them, but `Requirement | Change date` is a history."""
    dated = any("date" in cell.lower().split() for cell in header.row.cells)
    return header.fields.get("text") == place and not dated


def _with_keys_apart(
    header: Header, body: list[Row], place: int, mapping: Mapping[str, str]
) -> tuple[Header, list[Row]] | None:
    """For cells that hold the key, the statement and its rationale together."""
    rows = [Row(header.row.number, ["ID", *header.row.cells, "Rationale"])]
    for row in body:
        cells = list(row.cells)
        key, text, _ = wording.split_key(cells[place])
        lines = text.splitlines()
        starts = (n for n, li in enumerate(lines) if wording.split_attribute(li)[0] == "rationale")
        end = next(starts, len(lines))
        cells[place] = "\n".join(lines[:end]).strip()
        rationale = wording.split_attribute("\n".join(lines[end:]))[2]
        rows.append(Row(row.number, [key, *cells, rationale]))
    found = find_header(rows, "requirements", mapping)
    return (found, rows) if found and any(row.cells[place + 1] for row in rows[1:]) else None


def _most(answers: Sequence[object]) -> bool:
    return any(answers) and 2 * sum(map(bool, answers)) >= len(answers)
