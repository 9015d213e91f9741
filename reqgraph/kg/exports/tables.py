"""Items as the rows of a table that imports again, and such a table as CSV."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import orjson

from reqgraph.kg.exports.specification import specification
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node, Value

# Of each field's spellings these outrank all others, so no kept column is mistaken for one.
HEADINGS = {
    "id": "Requirement ID",
    "title": "Title",
    "text": "Text",
    "rationale": "Rationale",
    "priority": "Priority",
    "state": "Status",
}
FORMULA = re.compile(r"'*\s*[=+@-]")

Table = list[list[Value]]


def export_csv(graph: Graph, path: Path) -> bytes:
    """One row for each item, with a column for each relation that starts from one."""
    documents, links, ends = specification(graph)
    items = [item for document in documents for item in document.items]
    names = link_names({"": items})
    listed: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for link in links:
        listed[link.relation][link.source].append(names.get(link.target, ends[link.target].id))
    head, *rows = item_table(items)
    for relation, targets in sorted(listed.items()):
        head.append(f"rg:{relation}")
        for row, item in zip(rows, items, strict=True):
            row.append("\n".join(sorted(targets.get(item.uri, ()))))
    out = io.StringIO()
    csv.writer(out).writerows(map(guarded, map(shown, row)) for row in (head, *rows))
    return out.getvalue().encode("utf-8-sig")  # without the mark, Excel reads another encoding


def rows_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """The answer to a query."""

    def cell(value: object) -> str:
        return guarded(value) if isinstance(value, str) else cell_text(value)

    out = io.StringIO()
    lines = (columns, *([row.get(column) for column in columns] for row in rows))
    csv.writer(out, lineterminator="\n").writerows(map(cell, line) for line in lines)
    return out.getvalue()


def cell_text(value: object) -> str:
    return value or "" if value is None or isinstance(value, str) else orjson.dumps(value).decode()


def guarded(cell: str) -> str:
    """A spreadsheet runs a cell of a CSV that starts like a formula, unless a ' comes first."""
    return "'" + cell if FORMULA.match(cell) else cell


def shown(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def item_table(items: Sequence[Node], headings: Mapping[str, str] = HEADINGS) -> Table:
    others = [orjson.loads(item.text("columns") or "{}") for item in items]
    own = {name for item in items for name in item.properties} - {"row", "columns", *headings}
    fields = [*headings, *sorted(own)]
    kept = list(dict.fromkeys(heading for columns in others for heading in columns))
    rows: Table = [["Class", *(headings.get(field, field) for field in fields), *kept]]
    for item, columns in zip(items, others, strict=True):
        values = {"id": item.id, **item.properties}
        rows.append(
            [item.kind, *(values.get(f, "") for f in fields), *(columns.get(h, "") for h in kept)]
        )
    return rows


def link_names(sheets: Mapping[str, Sequence[Node]]) -> dict[str, str]:
    """By URI: the key, or where keys repeat `SHEET:KEY`, or `SHEET:KEY#2` for the second."""
    everywhere = Counter(item.id.casefold() for items in sheets.values() for item in items)
    names = {}
    for sheet, items in sheets.items():
        here = Counter(item.id.casefold() for item in items)
        seen: Counter[str] = Counter()
        for item in items:
            key = item.id.casefold()
            seen[key] += 1
            names[item.uri] = (
                f"{sheet}:" * (everywhere[key] > 1) + item.id + f"#{seen[key]}" * (here[key] > 1)
            )
    return names
