"""A table file as a Batch, with every row either read or reported."""

from collections.abc import Mapping
from pathlib import Path

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.table.header import (
    ALIASES,
    Header,
    TableKind,
    find_header,
    fold,
    read_header,
)
from reqgraph.loaders.table.records import add_links, add_requirements, item_fields
from reqgraph.loaders.table.sheets import Row, Sheet, read_sheets
from reqgraph.ontology.batch import Batch, Problem
from reqgraph.ontology.schema import Schema


def load_table(
    path: Path, source: str, schema: Schema, kind: TableKind | None, mapping: Mapping[str, str]
) -> Batch:
    """`mapping` gives a field's column heading; an empty one says that no column is that field."""
    known = {*item_fields(schema), *ALIASES["links"]}
    for field in mapping.keys() - known:
        raise ReqgraphError(f"--map names the unknown field {field}. {suggest(field, known)}")

    def header_score(cells: list[str]) -> int:
        header = read_header(Row(0, cells), kind, mapping)
        return len(header.fields) if header else 0

    sheets = [sheet for sheet in read_sheets(path, header_score) if sheet.rows]
    if not sheets:
        raise ReqgraphError(f"{path} is empty.")
    headers = [find_header(sheet.rows, kind, mapping) for sheet in sheets]
    _check_headers(path, sheets, headers, mapping)
    if any(header and "text" in header.fields for header in headers):
        # Beside a sheet with texts, one with only a Name or Title column lists something else.
        headers = [h if h and h.fields.keys() & {"text", "relation"} else None for h in headers]
    batch = Batch()
    for sheet, header in zip(sheets, headers, strict=True):
        place = f"{path.name}, {sheet.name}" if sheet.name else path.name
        if header is None:
            batch.problems.append(Problem(place, "no header names a text column or a link's ends"))
            continue
        rows = _body(batch, place, sheet, header)
        if header.kind == "links":
            add_links(batch, schema, place, header, rows)
        else:
            add_requirements(batch, schema, place, header, rows, source, sheet.name)
    return batch


def _check_headers(
    path: Path, sheets: list[Sheet], headers: list[Header | None], mapping: Mapping[str, str]
) -> None:
    found = [header for header in headers if header]
    top = found[0].row if found else max(sheets[0].rows[:5], key=lambda r: sum(map(bool, r.cells)))
    columns = ", ".join(repr(cell[:40]) for cell in top.cells[:30] if cell)
    for field, column in mapping.items():
        used = any(field in header.fields for header in found)
        if column and not used and (found or fold(column) not in map(fold, top.cells)):
            raise ReqgraphError(
                f"{path}: no column {column!r} can be read as {field}. The columns are {columns}."
            )
    if not found:
        raise ReqgraphError(
            f"{path}: no column holds a requirement's text; row {top.number} has {columns}. "
            "Name it with --map text=COLUMN. A link table needs source, relation and target."
        )


def _body(batch: Batch, place: str, sheet: Sheet, header: Header) -> list[Row]:
    """The rows under the header, each as wide as it, with notes on how they are read."""
    headings = header.row.cells
    used = ", ".join(f"{field} = {headings[at]!r}" for field, at in header.fields.items())
    batch.notes.append(f"{place}: {header.kind} with {used}")
    if sheet.encoding:
        batch.notes.append(f"{place}: read as {sheet.encoding}. If letters look wrong, use UTF-8.")
    start = sheet.rows.index(header.row)
    batch.problems += [
        Problem(f"{place}, row {row.number}", "it stands above the header")
        for row in sheet.rows[:start]
    ]
    repeats = [
        (at, other)
        for at in header.fields.values()
        for other, heading in enumerate(headings)
        if other != at and heading == headings[at]
    ]
    body = []
    for number, cells in sheet.rows[start + 1 :]:
        if any(cells[len(headings) :]):
            raise ReqgraphError(
                f"{place}, row {number} has {len(cells)} cells, but the header has "
                f"{len(headings)}. Put quotes around a text that contains the separator."
            )
        if cells == headings:
            batch.problems.append(Problem(f"{place}, row {number}", "it repeats the header"))
            continue
        full = cells + [""] * (len(headings) - len(cells))
        for at, other in repeats:  # of columns with one heading, the first that is filled counts
            if not full[at]:
                full[at], full[other] = full[other], ""
        body.append(Row(number, full))
    batch.read += len(body)
    return body
