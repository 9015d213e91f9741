"""A table file as items, with every row either read or reported."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import takewhile, zip_longest
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import ALIASES, PATTERNS, assign, check_fields, fold, item_fields
from reqgraph.loaders.items import Items
from reqgraph.loaders.table.header import Header, TableKind, find_header, read_header
from reqgraph.loaders.table.links import add_links
from reqgraph.loaders.table.requirements import add_requirements
from reqgraph.loaders.table.reviews import add_reviews
from reqgraph.loaders.table.risks import add_risks, is_register, register_header
from reqgraph.loaders.table.sheets import Row, Sheet, check_cells, read_sheets
from reqgraph.ontology.batch import Node


def read_table(path: Path, items: Items, kind: TableKind | None = None) -> None:
    """An empty heading in the mapping says that no column is that field."""
    mapping = items.mapping
    known = {*item_fields(items.schema), *ALIASES["links"], *ALIASES["reviews"]}
    check_fields(mapping, {*ALIASES["risks"], *ALIASES["ratings"]} if kind == "risks" else known)

    def header_score(cells: list[str]) -> int:
        header = read_header(Row(0, cells), kind, mapping)
        if header is None and "requirements" in (risks := assign(cells, mapping, "risks")):
            return len(risks | assign(cells, {}, "ratings"))
        return len(header.fields) if header else 0

    sheets = [sheet for sheet in read_sheets(path, header_score) if sheet.rows or sheet.skipped]
    if not sheets:
        raise ReqgraphError(f"{path} is empty.")
    headers = [_header(path, sheet, kind, mapping, alone=len(sheets) == 1) for sheet in sheets]
    if kind == "risks" and not any(headers):
        raise ReqgraphError(
            f"{path}: no column names the requirements of each risk. "
            "Name it with --map requirements=COLUMN."
        )
    _check_headers(path, sheets, headers, mapping)
    faults = [_fault(sheet, header) for sheet, header in zip(sheets, headers, strict=True)]
    others = [f for f, h in zip(faults, headers, strict=True) if not h or h.kind != "risks"]
    for sheet, header, fault in zip(sheets, headers, faults, strict=True):
        place = f"{path.name}, {sheet.name}" if sheet.name else path.name
        # A sheet with only names, or a glossary, is read only where there is nothing better.
        if header is None or (fault and not all(others)):
            items.skip(place, fault)
            continue
        if sheet.encoding:
            items.note(f"{place}: read as {sheet.encoding}. If letters look wrong, use UTF-8.")
        items.read += len(sheet.skipped)
        for number, why in sheet.skipped:
            items.skip(f"{place}, row {number}", why)
        add_rows(items, place, sheet.name, header, sheet.rows)


read_requirements = partial(read_table, kind="requirements")
read_links = partial(read_table, kind="links")
read_reviews = partial(read_table, kind="reviews")
read_risks = partial(read_table, kind="risks")


def _header(
    path: Path, sheet: Sheet, kind: TableKind | None, mapping: Mapping[str, str], *, alone: bool
) -> Header | None:
    if kind == "risks":
        return register_header(sheet.rows, mapping)
    name = sheet.name or path.stem
    usual = find_header(sheet.rows, kind, {**sheet.fields, **mapping}, name)
    beside = not alone and bool(PATTERNS["risks_sheet"].fullmatch(sheet.name))
    if kind or (mapping and not beside) or not (register := register_header(sheet.rows, {})):
        return usual
    return register if beside or is_register(register, usual, sheet.rows, name) else usual


def add_rows(
    items: Items, place: str, part: str, header: Header, rows: list[Row], under: Node | None = None
) -> None:
    """Read the rows below the header. Items that have no parent among them go `under` that node."""
    for number, _ in takewhile(lambda row: row.number < header.first, rows):
        items.skip(f"{place}, row {number}", "it stands above the header")
    for head, below in _tables(header, rows, items.mapping):
        body = _body(items, place, head, below)
        items.read += len(body)
        if head.kind == "links":
            add_links(items, place, head, body)
        elif head.kind == "reviews":
            add_reviews(items, place, part, head, body)
        elif head.kind == "risks":
            add_risks(items, place, part, head, body)
        else:
            add_requirements(items, place, part, head, body, under)


def _tables(
    header: Header, rows: list[Row], mapping: Mapping[str, str]
) -> Iterator[tuple[Header, list[Row]]]:
    """Where a key reads ID or the like, another table starts, with columns of its own."""
    below: list[Row] = []
    for row in [row for row in rows if row.number > header.row.number]:
        at = header.fields.get("id", len(row.cells))
        if (
            below
            and header.kind == "requirements"
            and fold("".join(row.cells[at : at + 1])) in ALIASES["requirements"]["id"]
            and not _repeats(row.cells, header.row.cells)
            and (other := read_header(row, header.kind, mapping))
            and other.fields.get("id") == at
        ):
            title = [below.pop()] if sum(map(bool, below[-1].cells)) == 1 else []
            yield header, below
            header, below = other, title
        else:
            below.append(row)
    yield header, below


def _repeats(cells: list[str], headings: list[str]) -> bool:
    return all(a.lower() == b.lower() for a, b in zip_longest(cells, headings, fillvalue=""))


def _fault(sheet: Sheet, header: Header | None) -> str:
    """Why the sheet seems to list something else, if it does."""
    if header is None:
        return "no header names a text column or a link's ends"
    if header.kind != "requirements" or fold(header.row.cells[0]) == "class":
        return ""
    if not header.fields.keys() & {"text", "goal"} and len(header.fields) < 3:
        return "it has names or titles, but no text column"
    headings = " | ".join(header.row.cells) * ("id" not in header.fields)
    if PATTERNS["other_sheet"].search(sheet.name) or PATTERNS["other_columns"].search(headings):
        return "by its name or headings it lists no requirements. If it does, import it as a CSV"
    return ""


def _check_headers(
    path: Path, sheets: list[Sheet], headers: list[Header | None], mapping: Mapping[str, str]
) -> None:
    found = [header for header in headers if header]
    rows = [header.row for header in found[:1]] or sheets[0].rows[:5]
    if not rows:
        raise ReqgraphError(f"{path} holds nothing to import: {sheets[0].skipped[0][1]}.")
    top = max(rows, key=lambda row: sum(map(bool, row.cells)))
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


def _body(items: Items, place: str, header: Header, rows: list[Row]) -> list[Row]:
    """The rows under the header, each as wide as it."""
    headings = header.row.cells
    names = [(at, ALIASES[header.kind].get(field, ())) for field, at in header.fields.items()]
    check_cells(place, len(headings), [row.cells for row in rows])
    body: list[Row] = []
    for number, cells in rows:
        if any(cells[len(headings) :]):
            raise ReqgraphError(
                f"{place}, row {number} has {len(cells)} cells, but the header has "
                f"{len(headings)}. Put quotes around a text that contains the separator."
            )
        full = (cells + [""] * len(headings))[: len(headings)]
        translated = not body and len(names) > 1 and all(fold(full[at]) in n for at, n in names)
        if _repeats(full, headings) or translated:
            items.skip(f"{place}, row {number}", "it repeats the header")
        elif header.kind in ("requirements", "risks") and _is_total(full):
            items.skip(f"{place}, row {number}", "it is a total")
        else:
            body.append(Row(number, full))
    return body


def _is_total(cells: list[str]) -> bool:
    """The word Total first, and then only numbers."""
    first, *rest = [*filter(None, cells)] or [""]
    return bool(PATTERNS["total"].fullmatch(first)) and not any(map(str.isalpha, "".join(rest)))
