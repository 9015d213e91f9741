"""Rows as requirements, tests and sections."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.fields import (
    ALIASES,
    HINT,
    PATTERNS,
    assign,
    class_named,
    fold,
    item_classes,
    item_fields,
)
from reqgraph.loaders.items import Items
from reqgraph.loaders.table import links, outline
from reqgraph.loaders.table.header import LEVEL, Header, column
from reqgraph.loaders.table.kept import describe, kept_columns
from reqgraph.loaders.table.sheets import Row
from reqgraph.loaders.table.tidy import tidy
from reqgraph.ontology.batch import Node
from reqgraph.ontology.labels import RELATIONS

REQUIREMENTS = re.compile("req(?!uire[ds]|uest)")


def add_requirements(
    items: Items, place: str, part: str, header: Header, rows: list[Row], under: Node | None
) -> None:
    header, default = _with_class(items, header, rows, part)
    headings, fields = header.row.cells, header.fields
    # Where each row names its class, as in an export, nothing is read from the layout.
    exported = "class" in fields and "class" not in items.mapping
    levels = [at for at, heading in enumerate(headings) if LEVEL.fullmatch(fold(heading))]
    levels = levels if len(levels) > 1 and fields.get("title") in levels and not exported else []
    sections = {} if exported or levels else outline.heading_rows(header, rows)
    type_at = None if "class" in fields else outline.type_column(header, rows)
    if not exported:
        tidy(header, rows, levels)
    other_keys = [at for at, name in enumerate(headings) if fold(name) in ALIASES["tracker"]["id"]]
    keys = {
        key for at in (*other_keys, fields.get("id")) if at is not None for key in column(rows, at)
    }
    used = {*fields.values(), *levels}
    linking = links.link_columns(items, headings, rows, used, keys, exported)
    if default == "TestCase":
        required = (at for at, name in enumerate(headings) if REQUIREMENTS.match(fold(name)))
        linking |= {at: links.LinkColumn("verifiedBy", True) for at in required if at not in used}
    describe(
        items, place, "tests" if default == "TestCase" else "requirements", headings, fields, rows
    )
    links.describe_links(items, place, headings, linking)
    kept = kept_columns(items, place, headings, rows, {*used, *linking})
    kinds = item_classes(items.schema)
    chapters, tree = outline.Outline(under), outline.Outline()
    listed = defaultdict(list)
    for number, cells in rows:
        where = f"{place}, row {number}"
        values = {field: cells[at] for field, at in fields.items() if cells[at]}
        others = {heading: cells[at] for heading, at in kept.items()}
        aliases = [cells[at] for at in other_keys if cells[at]]
        kind = class_named(cells[type_at]) if type_at is not None else default
        if named := values.pop("class", ""):
            if fold(named) not in kinds:
                hint = suggest(named, kinds.values())
                raise ReqgraphError(f"{where}: {named} is no class. {hint}")
            kind = kinds[fold(named)]
        elif kind == "Section" and (
            aliases or PATTERNS["statement"].search(values.get("text", ""))
        ):
            kind = default  # a tracker's issues head nothing, though one be of the type Document
        if number in sections:
            kind, values = "Section", sections[number]
            others = {name: value for name, value in others.items() if value != values["title"]}
        elif "id" not in values and "id" in fields and aliases:
            values["id"] = aliases[0]
        _join_story(values, others, header)
        if filled := [at for at in levels if cells[at]]:
            values["title"] = cells[filled[-1]]
            upper = [(n, at) for n, at in enumerate(levels, 1) if cells[at]][:-1]
            others |= {f"Title {n}": cells[at] for n, at in upper}
        names = {}
        for at, link in linking.items():
            if cell := cells[at]:
                names[at] = cell.split("\n") if link.exact else links.names_in(cell, keys)
                if not link.exact and not links.only_names(cell, names[at]):
                    others[headings[at]] = cell
                    items.note_at(where, "a link cell is kept as text, as it has more than keys")
        remark = type_at is not None and fold(cells[type_at]) in ALIASES["types"]["remarks"]
        heads = kind == "Section" and not exported and not remark
        level = outline.heading_level(values) if heads else None
        parent = chapters.above(level)
        node = items.add(
            where,
            kind,
            values,
            others,
            part=part,
            row=None if under else number,
            under=parent,
            aliases=aliases,
        )
        if node is None:
            continue
        if level is not None:
            chapters.enter(level, node)
        if filled:
            if above := tree.above(filled[-1]):
                items.link(where, node, "isPartOf", above)
            tree.enter(filled[-1], node)
        for at in names:
            listed[at].append((where, node, names[at]))
    for at in listed:
        items.later(partial(links.state_links, items, part, linking[at], listed[at]))
    if sections:
        shown = ", ".join(map(str, list(sections)[:20])) + " and more" * (len(sections) > 20)
        items.note(f"{place}: read as headings, not as requirements: row {shown}")


def _with_class(items: Items, header: Header, rows: Sequence[Row], part: str) -> tuple[Header, str]:
    """The header with what a Class or Test ID column changes, and the class of its rows."""
    headings, fields = header.row.cells, dict(header.fields)
    folded = [fold(heading) for heading in headings]
    named = set(column(rows, folded.index("class"))) if "class" in folded else set()
    if named and named <= set(items.schema.item_kinds()) and "class" not in items.mapping:
        own = item_fields(items.schema) - ALIASES["requirements"].keys() - items.mapping.keys()
        own -= RELATIONS.keys()  # such a column is kept as it is, and `classify` reads it
        fields = {field: at for field, at in fields.items() if field not in ALIASES["story"]}
        fields |= {
            field: folded.index(fold(field)) for field in sorted(own) if fold(field) in folded
        }
        return header._replace(fields=fields), "Requirement"
    tests = [at for at, name in enumerate(folded) if name in ALIASES["tracker"]["test"]]
    if tests and "id" not in items.mapping and tests[0] <= fields.get("id", min(fields.values())):
        fields["id"] = tests[0]
    elif not PATTERNS["tests_name"].search(part):
        return header, "Requirement"
    elif "id" in fields and REQUIREMENTS.match(folded[fields["id"]]) and "id" not in items.mapping:
        del fields["id"]
        rest = assign(["" if REQUIREMENTS.match(name) else name for name in folded], {})
        fields |= {field: at for field, at in rest.items() if field == "id"}
    if "text" in fields and "title" in fields and REQUIREMENTS.match(folded[fields["title"]]):
        del fields["title"]  # it names what is tested
    return header._replace(fields=fields), "TestCase"


def _join_story(values: dict[str, str], others: dict[str, str], header: Header) -> None:
    """Make the text of a story that is split over columns. Another text column is then kept."""
    pieces = []
    for field, lead in (("role", "As a"), ("goal", "I want to"), ("benefit", "so that")):
        if words := values.pop(field, "").strip(" ,.…"):
            if PATTERNS["blank"].fullmatch(words):
                continue
            heading = HINT.sub("", header.row.cells[header.fields[field]]).strip(" .…:")
            if field == "goal":
                lead = "I" + heading[1:].lower() if heading[:2].lower() == "i " else lead
                words = re.sub(r"(?i)^to ", "", words) if lead.endswith(" to") else words
            elif heading.lower() == "so that i can" and not PATTERNS["goal"].match(words):
                lead = "so that I can"
            lead += "n" * (field == "role" and bool(re.match(r"(?i)[aeio]", words)))
            pieces.append(words if PATTERNS[field].match(words) else f"{lead} {words}")
    if pieces:
        if "text" in values:
            others[header.row.cells[header.fields["text"]]] = values["text"]
        values["text"] = ", ".join(pieces) + "."
