"""Rows as requirements, or as mentions of links."""

import math
import re
from collections import Counter
from collections.abc import Mapping

import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.table.header import PEOPLE, Header, fold
from reqgraph.loaders.table.sheets import Row
from reqgraph.ontology.batch import Batch, Mention, Node, Problem, Value, digest, node_uri
from reqgraph.ontology.schema import Schema

NOT_FROM_COLUMNS = {"source", "part", "digest", "row", "columns"}
MIXED_CASE_UNIT = re.compile(r"\d\s*(m[A-Z]h?|[kKMGT]b(?:ps)?)\b")
BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def item_kinds(schema: Schema) -> list[str]:
    return [*schema.kinds("Requirement"), *schema.kinds("TestCase")]


def item_fields(schema: Schema) -> set[str]:
    """What a column can be read as, the project's own properties included."""
    names = {name for kind in item_kinds(schema) for name in schema.classes[kind].properties}
    return (names - NOT_FROM_COLUMNS) | {"class"}


def add_links(batch: Batch, schema: Schema, place: str, header: Header, rows: list[Row]) -> None:
    relations: dict[str, tuple[str, bool]] = {}
    for number, cells in rows:
        where = f"{place}, row {number}"
        source, spelling, target = values = [cells[at] for at in header.fields.values()]
        try:
            if not all(values):
                raise ReqgraphError(f"the {list(header.fields)[values.index('')]} is empty")
            if spelling not in relations:
                relations[spelling] = schema.read_relation(spelling)
        except ReqgraphError as error:
            batch.problems.append(Problem(where, str(error)))
            continue
        relation, inverse = relations[spelling]
        source, target = (target, source) if inverse else (source, target)
        batch.mentions.append(Mention(source, relation, target, where))


def add_requirements(
    batch: Batch,
    schema: Schema,
    place: str,
    header: Header,
    rows: list[Row],
    source: str,
    sheet: str,
) -> None:
    others = _other_columns(batch, place, header)
    kinds = {fold(kind): kind for kind in item_kinds(schema)}
    uses: Counter[str] = Counter()
    keyless = 0
    for number, cells in rows:
        where = f"{place}, row {number}"
        values = {field: cells[at] for field, at in header.fields.items() if cells[at]}
        key, named = values.pop("id", ""), values.pop("class", "Requirement")
        if "text" not in values:
            if "title" not in values:
                batch.problems.append(Problem(where, f"{key or 'the row'} has no text"))
                continue
            values["text"] = values.pop("title")
        if fold(named) not in kinds:
            raise ReqgraphError(f"{where}: {named} is no class. {suggest(named, kinds.values())}")
        kind = kinds[fold(named)]
        meaning = meaning_digest(values.get("title", ""), values["text"])
        keyless += not key
        key = key or f"R-{meaning[:8]}"
        uses[key] += 1
        properties = _typed(values, schema.classes[kind].properties, where) | {"row": number}
        if extra := {heading: cells[at] for heading, at in others.items() if cells[at]}:
            properties["columns"] = orjson.dumps(extra).decode()
        uri = node_uri(source, sheet, key) + (f"/{uses[key]}" if uses[key] > 1 else "")
        batch.nodes.append(Node(uri, kind, key, source, sheet, meaning, properties=properties))
    if keyless:
        batch.notes.append(f"{place}: {keyless} rows have no key; each got one made from its text")
    if repeated := [key for key, count in uses.items() if count > 1]:
        shown = ", ".join(repeated[:10]) + (" and more" if len(repeated) > 10 else "")
        batch.notes.append(f"{place}: several rows share a key, and all are kept: {shown}")


def meaning_digest(*texts: str) -> str:
    """Spacing, a final full stop and letter case carry no meaning, except in a unit such as mW."""
    units = [unit for text in texts for unit in MIXED_CASE_UNIT.findall(text)]
    plain = [" ".join(text.casefold().split()).rstrip(". ") for text in texts]
    return digest("\n".join(plain + units))


def _other_columns(batch: Batch, place: str, header: Header) -> dict[str, int]:
    others: dict[str, int] = {}
    for at, heading in enumerate(header.row.cells):
        if at in header.fields.values():
            continue
        if PEOPLE.search(heading):
            batch.notes.append(f"{place}: {heading!r} names people and is not stored")
        elif heading and heading not in others:
            others[heading] = at
        else:
            others[f"{heading} (column {at + 1})".strip()] = at
    return others


def _typed(values: Mapping[str, str], types: Mapping[str, type], where: str) -> dict[str, Value]:
    typed: dict[str, Value] = {}
    for field, text in values.items():
        kind = types.get(field, str)
        try:
            value = typed[field] = BOOLEANS[text.lower()] if kind is bool else kind(text)
            if kind in (int, float) and not math.fabs(value) < 2**63:
                raise ValueError(text)
        except (KeyError, ValueError, OverflowError) as error:
            wanted = {int: "a whole number", float: "a number such as 1.5", bool: "yes or no"}[kind]
            raise ReqgraphError(f"{where}: {field} must be {wanted}, not {text!r}.") from error
    return typed
