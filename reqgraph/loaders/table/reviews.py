"""Rows as app reviews."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from reqgraph.loaders.fields import PATTERNS, PEOPLE
from reqgraph.loaders.items import Items
from reqgraph.loaders.table.header import Header, column
from reqgraph.loaders.table.kept import describe, kept_columns
from reqgraph.loaders.table.sheets import Row
from reqgraph.ontology.batch import Node

REVIEWERS = re.compile(f"{PATTERNS['reviewers'].pattern}|{PEOPLE.pattern}", PEOPLE.flags)
DATE_FORMATS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d %m %Y", "%m %d %Y", "%Y %m %d")


def add_reviews(items: Items, place: str, part: str, header: Header, rows: list[Row]) -> None:
    headings, fields = header.row.cells, dict(header.fields)
    dates = _dates(column(rows, fields["date"])) if "date" in fields else {}
    if dates is None:
        heading = headings[fields.pop("date")]
        items.note(
            f"{place}: {heading!r} is kept as text, as its dates are unclear. "
            "Write them as 2024-12-31 to see trends."
        )
    describe(items, place, "reviews", headings, fields, rows)
    kept = kept_columns(items, place, headings, rows, fields.values(), REVIEWERS)
    apps: dict[str, Node | None] = {"": None}
    seen = set()
    for number, cells in rows:
        where = f"{place}, row {number}"
        values = {field: cells[at] for field, at in fields.items() if cells[at]}
        others = {heading: cells[at] for heading, at in kept.items()}
        if (same := (values.get("id"), values.get("app"), values.get("text"))) in seen:
            items.skip(where, f"it repeats the review {values['id']}")
            continue
        seen |= {same} if "id" in values else set()
        if dates and "date" in values:
            values["date"] = dates[values["date"]]
        if rating := values.pop("rating", ""):
            if stars := re.match(r"\d{1,3}([.,]\d+)?\b", rating):
                values["rating"] = stars[0].replace(",", ".")
            else:
                others[headings[fields["rating"]]] = rating
        name = values.pop("app", "")
        if review := items.add(where, "Review", values, others, part=part, row=number):
            if name not in apps:
                known = [node for node in items.named(name) if node.kind == "App"]
                fresh = {"id": name, "name": name}
                apps[name] = known[0] if known else items.add(where, "App", fresh, part="apps")
            if app := apps[name]:
                items.structure(review, "reviewOf", app)


def _dates(texts: Sequence[str]) -> dict[str, str] | None:
    """Each text in ISO 8601, if just one reading fits them all: 01/02/2024 alone has two."""
    distinct = set(texts)
    if all(re.fullmatch(r"\d{10}(\d{3})?", text) for text in distinct):
        return {t: datetime.fromtimestamp(int(t[:10]), UTC).isoformat() for t in distinct}
    with suppress(ValueError):
        return {text: datetime.fromisoformat(text).isoformat() for text in distinct}
    days = {text: " ".join(re.findall(r"\w+", text)[:3]) for text in distinct}
    readings = []
    for form in DATE_FORMATS:
        with suppress(ValueError):
            readings.append({t: str(datetime.strptime(d, form).date()) for t, d in days.items()})
    return readings[0] if readings and all(r == readings[0] for r in readings) else None
