"""What the names of columns, attributes, item types and links mean, in any format."""

import re
import tomllib
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.labels import RELATIONS
from reqgraph.ontology.ratings import spellings
from reqgraph.ontology.schema import Schema


@lru_cache(maxsize=4096)
def fold(heading: str) -> str:
    """`Req_ID`, `req id` and Jira's `Custom field (Req ID)` are one heading."""
    return re.sub(r"[^\w#]|_", "", heading.casefold()).removeprefix("customfield")


_SPELLINGS = tomllib.loads(Path(__file__).with_name("fields.toml").read_text("utf-8"))
PATTERNS = {name: re.compile(text, re.I | re.X) for name, text in _SPELLINGS["patterns"].items()}
PEOPLE = PATTERNS["people"]
HINT = re.compile(r"\s[(<\[].*", re.S)
ALIASES: dict[str, dict[str, list[str]]] = {
    kind: {field: list(map(fold, names)) for field, names in _SPELLINGS[kind].items()}
    for kind in ("links", "requirements", "reviews", "risks", "story", "tracker", "types")
}
ALIASES["ratings"] = {
    field: list(map(fold, spellings()["headings"][field]))
    for field in ("level", "probability", "impact")
}


def assign(
    headings: Sequence[str], mapping: Mapping[str, str], kind: str = "requirements"
) -> dict[str, int]:
    """Each field's place among the headings. The user's `mapping` comes first, and each column
    serves one field. A hint, as in `Priority (H/M/L)`, does not count, except after a word as
    general as Name or Reference, where it says whose."""
    folded = [fold(heading) for heading in headings]
    bare = [fold(HINT.sub("", heading)) for heading in headings]
    wanted = {field: [fold(column)] for field, column in mapping.items()}
    wanted |= {field: names for field, names in ALIASES[kind].items() if field not in mapping}
    fields: dict[str, int] = {}
    for field, names in wanted.items():
        spellings = (folded,) if field in ("id", "title", *mapping) else (folded, bare)
        places = (s.index(name) for s in spellings for name in names if name and name in s)
        if (place := next((p for p in places if p not in fields.values()), None)) is not None:
            fields[field] = place
    return fields


def item_classes(schema: Schema) -> dict[str, str]:
    return {fold(kind): kind for kind in schema.item_kinds()}


def item_fields(schema: Schema) -> set[str]:
    """What a column can be read as, the project's own properties included."""
    names = {name for kind in schema.item_kinds() for name in schema.classes[kind].properties}
    return (names - {"source", "part", "digest", "row", "columns"}) | {"class", *RELATIONS}


def check_fields(mapping: Mapping[str, str], known: Set[str]) -> None:
    for field in mapping.keys() - known:
        raise ReqgraphError(f"--map names the unknown field {field}. {suggest(field, known)}")


def is_type_column(heading: str) -> bool:
    return fold(heading) in ALIASES["types"]["columns"]


def class_named(item_type: str) -> str:
    """The class for what a tool calls an item's type, such as Heading, Test or Story."""
    types, name = ALIASES["types"], fold(item_type)
    if name in types["Section"] or name in types["remarks"]:
        return "Section"
    return "TestCase" if name in types["TestCase"] else "Requirement"


def relation_named(schema: Schema, name: str) -> tuple[str, bool] | None:
    """The relation that a tool's name for a link means, and whether it names the inverse."""
    with suppress(ReqgraphError):
        relation, inverse = schema.read_relation(name)
        # Between items of a specification, "derived from" and "satisfies" mean refinement.
        if relation != "derivedFrom" and not name.lower().startswith("satisf"):
            return relation, inverse
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).lower()
    for relation, pattern in _SPELLINGS["relations"].items():
        if re.search(pattern, words):
            return relation.removeprefix("^"), relation.startswith("^")
    return None
