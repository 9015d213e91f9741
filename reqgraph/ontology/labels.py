"""The labels of requirements and reviews: their relations, values and spellings."""

import re
from functools import cache
from pathlib import Path

from reqgraph.ontology.batch import Node, node_uri

RELATIONS = {
    "pattern": "hasPattern",
    "type": "hasType",
    "quality": "hasQuality",
    "intent": "hasIntent",
}
LABELS = frozenset(RELATIONS.values())
KINDS = {"pattern": "Pattern", "type": "RequirementType", "quality": "Quality", "intent": "Intent"}


@cache
def values(label: str) -> dict[str, str]:
    """Each value by every spelling of it."""
    import tomllib

    listed = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))[label]
    return {_fold(name): value for value, names in listed.items() for name in (value, *names)}


def value_named(label: str, spelling: str) -> str | None:
    return values(label).get(_fold(spelling))


def own_value(spelling: str) -> str:
    """A value that a team adds, such as the quality `safety`, spelled like the others."""
    return "-".join(re.findall(r"\w+", spelling.casefold()))


def value_node(label: str, value: str) -> Node:
    return Node(node_uri("", label, value), KINDS[label], value, properties={"name": value})


def _fold(spelling: str) -> str:
    return re.sub(r"[\W_]", "", spelling.casefold())
