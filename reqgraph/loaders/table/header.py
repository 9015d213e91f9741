"""Which rows of a sheet are its header, what the sheet lists, and which column holds what."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Literal, NamedTuple

from reqgraph.loaders.fields import ALIASES, PATTERNS, assign, fold
from reqgraph.loaders.table.sheets import HEADER_ROWS, Row

TableKind = Literal["requirements", "links", "reviews", "risks"]

SAMPLE = 200  # rows that are looked at to tell what a column holds
KNOWN = {
    name
    for kind in ALIASES.keys() - {"risks", "ratings"}
    for names in ALIASES[kind].values()
    for name in names
}
LEVEL = re.compile(r"title\d?")
REVIEW = ("review", "translatedreview", "feedback")
KEY_HEADING = re.compile(r"(id|key|no|#)$")
VAGUE = {"ref", "reference", "refno", "number", "no", "nr", "n", "num", "#"}


class Header(NamedTuple):
    """`fields` gives each field's place in a row. Of two header rows, `row` is both as one, with
    the number of the second, and `first` is the number of the first."""

    row: Row
    kind: TableKind
    fields: Mapping[str, int]
    first: int


def find_header(
    rows: list[Row], kind: TableKind | None, mapping: Mapping[str, str], name: str = ""
) -> Header | None:
    """The first of the top rows, or pairs of them, that names most fields. `name` is the sheet's
    or file's."""
    top = rows[:HEADER_ROWS]
    headers = [read_header(row, kind, mapping) for row in top]
    for upper, lower in pairwise(top):
        if (row := _joined(upper, lower)) and (both := read_header(row, kind, mapping)):
            headers.append(both._replace(first=upper.number))
    header = max(
        filter(None, headers), key=lambda h: (len(h.fields), "id" in h.fields), default=None
    )
    if header is None and kind in (None, "requirements") and "text" not in mapping:
        header = _above_statements(top, mapping)
    if header is None or header.kind == "links":
        return header
    body = [row for row in rows[: HEADER_ROWS + SAMPLE] if row.number > header.row.number]
    if kind is None:
        header = _reviews_or_requirements(header, body, mapping, name)
    if header.kind == "requirements" and "text" not in mapping:
        header = _with_statements(header, body)
    if "id" not in mapping and header.kind == "requirements":
        header = _with_key_column(header, body)
    return header


def read_header(row: Row, kind: TableKind | None, mapping: Mapping[str, str]) -> Header | None:
    links, items, reviews = (
        assign(row.cells, mapping, k) for k in ("links", "requirements", "reviews")
    )
    story = {} if "text" in mapping else assign(row.cells, {}, "story")
    if {"role", "goal"} <= story.keys() and (
        "text" not in items or fold(row.cells[story["goal"]]).startswith("i")
    ):
        items = {f: at for f, at in items.items() if at not in story.values()} | story
    levels = [at for at, cell in enumerate(row.cells) if LEVEL.fullmatch(fold(cell))]
    if levels and "title" not in items and "title" not in mapping:
        items["title"] = levels[0]
    has_text = bool(items.keys() & {"text", "title", "goal"})
    has_ends = kind in (None, "links") and links.keys() >= ALIASES["links"].keys()
    # A requirement table, too, may have the columns Source, Type and Target.
    if has_ends and (
        kind or not has_text or "id" not in items or fold(row.cells[links["relation"]]) != "type"
    ):
        return Header(row, "links", {f: links[f] for f in ALIASES["links"]}, row.number)
    if "text" in reviews and (kind == "reviews" or (not kind and _named(row, reviews, items))):
        return Header(row, "reviews", reviews, row.number)
    if has_text and kind in (None, "requirements"):
        return Header(row, "requirements", items, row.number)
    return None


def has_header(text: str) -> bool:
    """Whether a text that is not named as a table starts like one."""
    lines = (re.split(r"[,;\t]", line) for line in text.splitlines()[:HEADER_ROWS])
    headers = (read_header(Row(0, cells), None, {}) for cells in lines if len(cells) > 1)
    return any(header and len(header.fields) > 1 for header in headers)


def column(rows: Sequence[Row], at: int) -> list[str]:
    return [row.cells[at] for row in rows if at < len(row.cells) and row.cells[at]]


def mostly(values: Sequence[str], pattern: re.Pattern[str]) -> bool:
    sample = values[:SAMPLE]
    return 2 * sum(bool(pattern.search(value)) for value in sample) > len(sample)


def _named(row: Row, reviews: Mapping[str, int], items: Mapping[str, int]) -> bool:
    """Whether the headings alone say that the rows are reviews."""
    headings = {field: fold(row.cells[at]) for field, at in reviews.items()}
    if headings.get("id", "").startswith("review"):
        return True
    return (
        not items.keys() & {"text", "priority"}
        and ("rating" in reviews or "title" not in items)
        and ("rating" in reviews or headings["text"].startswith(REVIEW))
    )


def _reviews_or_requirements(
    header: Header, body: list[Row], mapping: Mapping[str, str], name: str
) -> Header:
    """Under a heading such as Text, stars or the name tell, unless the texts say "shall"."""
    headings = header.row.cells
    fields = assign(headings, mapping, "reviews")
    if header.kind == "reviews":
        at = None if "rating" in fields else _statements(body, list(fields.values()))
        if at is None or at >= len(headings) or "text" in mapping:
            return header
        return header._replace(kind="requirements", fields=assign(headings, mapping) | {"text": at})
    if "text" not in fields or ("id" in header.fields and "id" not in fields):
        return header
    heading, texts = fold(headings[fields["text"]]), column(body, fields["text"])
    stars = "rating" in fields and mostly(column(body, fields["rating"]), PATTERNS["stars"])
    if header.fields.keys() <= {"id", "title"}:  # a title or a person's name beside a Review
        titles = column(body, header.fields["title"])
        writer = fold(headings[header.fields["title"]]) == "name"
        reviews = (
            ("review" in heading or (heading in ("comment", "feedback") and writer))
            and sum(map(len, titles)) < sum(map(len, texts))
            and not mostly(titles, PATTERNS["statement"])
        )
    elif header.fields.get("text") != fields["text"]:
        reviews = False
    elif stars and any(map(PATTERNS["store_columns"].search, headings)):
        reviews = "priority" not in header.fields
    else:
        neutral = "text" in mapping or heading != "description"
        hinted = (neutral and stars) or bool(PATTERNS["reviews_name"].search(name))
        reviews = hinted and not mostly(texts, PATTERNS["statement"])
    return header._replace(kind="reviews", fields=fields) if reviews else header


def _joined(upper: Row, lower: Row) -> Row | None:
    """Two rows as one header. Cells that span both rows or several columns leave gaps."""
    pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
    if lower.number > upper.number + 1 or sum(map(bool, upper.cells)) < 2:
        return None
    if all(a and b and a != b for a, b in pairs if a or b) or max(map(len, lower.cells)) > 80:
        return None
    cells = []
    for a, b in pairs:
        whole = f"{a} {b}".strip() if a != b and fold(a) else b or a
        cells.append(b if fold(b) in KNOWN and fold(whole) not in KNOWN else whole)
    return Row(lower.number, cells)


def _statements(rows: Sequence[Row], taken: Sequence[int] = ()) -> int | None:
    """The first column that is mostly sentences with "shall" or the like."""
    for at in range(max((len(row.cells) for row in rows), default=0)):
        values = column(rows, at)
        if (
            at not in taken
            and 2 * len(values) > len(rows)
            and mostly(values, PATTERNS["statement"])
        ):
            return at
    return None


def _above_statements(top: list[Row], mapping: Mapping[str, str]) -> Header | None:
    """With no known heading, the header is the row above the first statement, or is missing."""
    if (at := _statements(top)) is None:
        return None
    above = []
    for row in top:
        if mostly(column([row], at), PATTERNS["statement"]):
            break
        above.append(row)
    width = max(len(row.cells) for row in top)
    plain = (r for r in above if column([r], at) and not re.search(r"\d|\.$", "".join(r.cells)))
    row = next(plain, Row(0, [f"column {n + 1}" for n in range(width)]))
    if row.number == 0 and width > 1 and (at == 0 or len({len(r.cells) for r in top}) > 1):
        return None  # lines of prose, which only happen to have commas
    fields = {field: p for field, p in assign(row.cells, mapping).items() if p != at}
    return Header(row, "requirements", {**fields, "text": at}, row.number)


def _with_statements(header: Header, body: list[Row]) -> Header:
    """Statements under an unknown heading, or under Requirement beside a Description, are texts."""
    fields, headings = dict(header.fields), header.row.cells
    if "text" in fields:
        if (
            "title" in fields
            and fold(headings[fields["title"]]) == "requirement"
            and mostly(column(body, fields["title"]), PATTERNS["statement"])
            and not mostly(column(body, fields["text"]), PATTERNS["statement"])
        ):
            fields["text"] = fields.pop("title")
    elif "goal" not in fields and not mostly(column(body, fields["title"]), PATTERNS["statement"]):
        notes = [at for at, name in enumerate(headings) if PATTERNS["notes"].search(name)]
        at = _statements(body, [*fields.values(), *notes])
        fields |= {} if at is None or at >= len(headings) else {"text": at}
    return header._replace(fields=fields)


def _with_key_column(header: Header, rows: list[Row]) -> Header:
    """Values such as `PAY-3` are the keys under any heading, in the first column or the one after
    the row numbers. They outrank other values under a heading as vague as No. or Reference."""
    headings, named = header.row.cells, header.fields.get("id")
    rows = [row for row in rows if sum(map(bool, row.cells)) > 1]
    if named is not None and (fold(headings[named]) not in VAGUE or _keys(column(rows, named))):
        return header
    at = next(place for place, cell in enumerate(headings) if cell)
    if (
        all(value.rstrip(".").isdigit() for value in column(rows, at))
        and KEY_HEADING.search(fold("".join(headings[at + 1 : at + 2])))
        and len(column(rows, at + 1)) >= len(column(rows, at))
    ):
        at += 1
    others = {field: place for field, place in header.fields.items() if place != at}
    people = PATTERNS["people"].search(headings[at])
    if _keys(column(rows, at)) and not people and others.keys() & {"text", "title", "goal"}:
        return header._replace(fields={**others, "id": at})
    return header


def _keys(values: Sequence[str]) -> bool:
    distinct = 10 * len(set(values)) >= 9 * len(values) > 0
    return distinct and all(re.fullmatch(r"[^\W\d][\w.-]{0,60}\d\w?", value) for value in values)
