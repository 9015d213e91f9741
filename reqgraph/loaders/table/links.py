"""Links in tables: a row for each, or columns that list the keys of other items."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import PATTERNS, PEOPLE, fold, relation_named
from reqgraph.loaders.items import Items
from reqgraph.loaders.table.header import SAMPLE, Header, column
from reqgraph.loaders.table.kept import describe
from reqgraph.loaders.table.sheets import Row
from reqgraph.ontology.batch import Node

JIRA = re.compile(r"(?i)(in|out)ward issue link \((.*)\)")
NAME = re.compile(r"(?!\w+://)(?=.*(\d|\w\.\w))[\w.~:/\\#*\[\]-]+")  # a key, a path or a class
KEY = re.compile(r"(?<![\w-])[A-Z][A-Za-z_.-]{0,30}\d[\d.-]*(?<![.-])")
RANGE = re.compile(r"\d\s*(\s-\s|[–—…]|\.\.)\s*\w")
NO_FACT = {"proposed", "rejected"}


class LinkColumn(NamedTuple):
    """An `exact` column has a name on each line, whatever it looks like."""

    relation: str
    inverse: bool
    exact: bool = False


def add_links(items: Items, place: str, header: Header, rows: list[Row]) -> None:
    describe(items, place, "links", header.row.cells, header.fields, rows)
    states = [at for at, name in enumerate(header.row.cells) if fold(name) in ("status", "state")]
    relations: dict[str, tuple[str, bool]] = {}
    for number, cells in rows:
        where = f"{place}, row {number}"
        source, spelling, target = values = [cells[at] for at in header.fields.values()]
        try:
            if not all(values):
                raise ReqgraphError(f"the {list(header.fields)[values.index('')]} is empty")
            for state in NO_FACT & {cells[at].lower() for at in states}:
                raise ReqgraphError(f"the link is {state}, so it is no fact")
            if spelling not in relations:
                relations[spelling] = items.schema.read_relation(spelling)
        except ReqgraphError as error:
            items.skip(where, str(error))
            continue
        relation, inverse = relations[spelling]
        source, target = (target, source) if inverse else (source, target)
        items.link(where, source, relation, target)


def link_columns(
    items: Items,
    headings: Sequence[str],
    rows: Sequence[Row],
    used: Collection[int],
    keys: Collection[str],
    exported: bool,
) -> dict[int, LinkColumn]:
    """The columns whose headings name a relation and whose cells mostly name items."""
    found = {}
    for at, heading in enumerate(headings):
        if at in used or not (values := column(rows, at)):
            continue
        if exported and heading.startswith("rg:") and heading[3:] in items.schema.relations:
            found[at] = LinkColumn(heading[3:], False, exact=True)
        elif jira := JIRA.fullmatch(heading):
            relation, inverse = relation_named(items.schema, jira[2]) or ("relatesTo", False)
            found[at] = LinkColumn(relation, inverse != (jira[1].lower() == "in"))
        elif not PATTERNS["not_keys"].search(heading) and (
            named := relation_named(items.schema, heading)
        ):
            listed = [names_in(v, keys) for v in values if not PATTERNS["blank"].fullmatch(v)]
            if PEOPLE.search(heading):  # "Verified by" may list tests, or logins such as jdoe2
                listed = [[name for name in names if KEY.fullmatch(name)] for names in listed]
            if 2 * sum(map(bool, listed[:SAMPLE])) > len(listed[:SAMPLE]):
                found[at] = LinkColumn(*named)
    return found


def names_in(cell: str, keys: Collection[str]) -> list[str]:
    """The items that a cell names. `keys` are those of its own table."""
    if cell in keys:
        return [cell]
    names = []
    for piece in filter(None, map(str.strip, re.split(r"[,;|&\n]|\band\b", cell))):
        words = [re.sub(r"^#|\.0?$", "", word) for word in piece.split()]
        if piece in keys:
            names.append(piece)
        elif all(word in keys for word in piece.split("/")):
            names += piece.split("/")
        elif all(word in keys or NAME.fullmatch(word) for word in words):
            names += words
        else:
            names += [] if "://" in piece else KEY.findall(piece)
    return names


def only_names(cell: str, names: Sequence[str]) -> bool:
    """Whether nothing is lost if only the links are kept."""
    if RANGE.search(cell):
        return False
    rest = set(re.findall(r"\w+", cell)) - set(re.findall(r"\w+", " ".join(names)))
    return rest <= {"and", "0"} or bool(PATTERNS["blank"].fullmatch(cell))


def state_links(
    items: Items, part: str, link: LinkColumn, listed: Sequence[tuple[str, Node, list[str]]]
) -> None:
    """Where keys restart on each sheet, a column means the sheet that has most of its names."""
    holders = Counter(
        holder
        for name in {name for _, _, names in listed for name in names}
        for holder in {node.part for node in items.named(name)[:SAMPLE]}
    )
    near = max(holders, key=lambda holder: (holders[holder], holder == part), default=part)
    for where, node, names in listed:
        for name in names:
            if link.inverse:
                items.link(where, name, link.relation, node, near=near)
            else:
                items.link(where, node, link.relation, name, near=near)


def describe_links(
    items: Items, place: str, headings: Sequence[str], columns: Mapping[int, LinkColumn]
) -> None:
    used = {
        f"{headings[at]!r} as {'the inverse of ' * turned}{link.relation}": None
        for at, link in columns.items()
        for turned in [link.inverse and not items.schema.relations[link.relation].symmetric]
    }
    if used:
        items.note_at(place, f"links from {', '.join(used)}")
