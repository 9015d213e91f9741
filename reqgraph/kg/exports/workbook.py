"""The project as an xlsx workbook: a sheet for each document, the links, and a trace matrix."""

import io
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from xlsxwriter import Workbook

from reqgraph.errors import ReqgraphError
from reqgraph.kg.exports.specification import Specification, specification
from reqgraph.kg.exports.tables import Table, item_table, link_names, shown
from reqgraph.kg.store import Graph, ends_of, schema_of
from reqgraph.ontology.batch import Node, file_order

# Excel's limits.
ROWS, COLUMNS, CELL_CHARACTERS, NAME_CHARACTERS = 1_048_576, 16_384, 32_767, 31
REVIEW_HEADINGS = {
    "id": "Review ID",
    "title": "Review title",
    "text": "Review text",
    "rating": "Star rating",
    "date": "Review date",
    "appVersion": "App version",
    "app": "Package name",
}
LINK_HEADINGS = ("Source", "Relation", "Target", "Status", "Suspect", "Decided by", "Decided at")
WIDTHS = {"Text": 80, "Review text": 80, "Title": 36, "Rationale": 40, "Source": 24, "Target": 44}


def export_workbook(graph: Graph, path: Path) -> bytes:
    spec = specification(graph)
    sheets: dict[str, Sequence[Node]] = {}
    for source, part, items in spec.documents:
        sheets[_sheet_name(part or PurePosixPath(source).stem, sheets)] = items
    tables = {name: item_table(items) for name, items in sheets.items()}
    if reviews := _reviews(graph):
        sheets[name := _sheet_name("Reviews", sheets)] = reviews
        tables[name] = [row[1:] for row in item_table(reviews, REVIEW_HEADINGS)]
    names = {uri: node.id for uri, node in spec.ends.items()} | link_names(sheets)
    facts = sorted(
        (
            names[k.source],
            k.relation,
            names[k.target],
            k.status,
            "yes" * k.suspect,
            k.decided_by,
            k.decided_at,
        )
        for k in spec.links
    )
    tables["Links"] = [list(row) for row in (LINK_HEADINGS, *facts)]
    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        for name, table in tables.items():
            _write_table(book, name, table)
        _write_matrix(book, spec, names, schema_of(graph).kinds("Requirement"))
    return out.getvalue()


def _reviews(graph: Graph) -> list[Node]:
    links = graph.links(relations=["reviewOf"])
    ends = ends_of(graph, links)
    apps = {link.source: ends[link.target].id for link in links}
    reviews = sorted(graph.nodes(kinds=["Review"]), key=file_order)
    return [n._replace(properties={**n.properties, "app": apps.get(n.uri, "")}) for n in reviews]


def _sheet_name(wish: str, taken: Collection[str]) -> str:
    name = base = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", wish)[:NAME_CHARACTERS].strip() or "Items"
    used, number = {other.lower() for other in (*taken, "Links", "History")}, 1
    while name.lower() in used or name.lower().startswith("trace matrix"):
        number += 1
        name = f"{number} {base}"[:NAME_CHARACTERS].strip()
    return name


def _write_table(book: Any, name: str, table: Table) -> None:
    """Every text is written as a string, so none becomes a formula, a number or a date."""
    head = table[0]
    if len(table) > ROWS or len(head) > COLUMNS:
        raise ReqgraphError(f"The sheet {name} is too large for xlsx. Export as CSV or RDF.")
    sheet = book.add_worksheet(name)
    plain, bold = (
        book.add_format({"text_wrap": True, "valign": "top", "num_format": "@", "bold": strong})
        for strong in (False, True)
    )
    for at, heading in enumerate(head):
        sheet.set_column(at, at, WIDTHS.get(str(heading), 16), plain)
    for number, row in enumerate(table):
        style = bold if number == 0 or row[0] == "Section" else None
        for at, cell in enumerate(map(shown, row)):
            if len(cell) > CELL_CHARACTERS:
                raise ReqgraphError(
                    f"{row[1]}: its {head[at]} is longer than the {CELL_CHARACTERS:,} characters "
                    "that a cell of xlsx holds. Export as CSV, ReqIF or RDF."
                )
            if cell:
                sheet.write_string(number, at, cell, style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table) - 1, len(head) - 1)


def _write_matrix(
    book: Any, spec: Specification, names: Mapping[str, str], kinds: Collection[str]
) -> None:
    """Every requirement against all that requirements link to, but for the outline."""
    uris = (n.uri for document in spec.documents for n in document.items if n.kind in kinds)
    rows = {uri: number for number, uri in enumerate(uris, 1)}
    cells: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for link in spec.links:
        if link.source in rows and link.relation != "isPartOf":
            cells[link.target][rows[link.source]].append(
                link.relation + " (suspect)" * link.suspect
            )
    targets = sorted(cells, key=lambda uri: (spec.ends[uri].kind, rows.get(uri, 0), names[uri]))
    bold, upright = book.add_format({"bold": True}), book.add_format({"bold": True, "rotation": 90})
    filled = book.add_format({"bg_color": "#C6E0B4", "align": "fill"})
    for page, start in enumerate(range(0, len(targets) or 1, COLUMNS - 1), 1):
        sheet = book.add_worksheet("Trace matrix" + f" {page}" * (page > 1))
        sheet.set_column(0, 0, 18)
        sheet.set_column(1, COLUMNS - 1, 4)
        sheet.freeze_panes(1, 1)
        for uri, number in rows.items():
            sheet.write_string(number, 0, names[uri], bold)
        for at, target in enumerate(targets[start : start + COLUMNS - 1], 1):
            sheet.write_string(0, at, names[target], upright)
            for number, relations in cells[target].items():
                sheet.write_string(number, at, ", ".join(sorted(relations)), filled)
