"""Neo4j's rows as records. People may edit it in Browser, so only what fits the schema is read."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import orjson

from reqgraph.kg.links import Link, Status, new_link, without_prediction
from reqgraph.ontology.batch import NODE_PREFIX, Node
from reqgraph.ontology.schema import Schema
from reqgraph.ontology.validation import RESERVED

BY_HAND = {"Neo4j": ""}  # where a link stands that someone drew in Browser
FACT_STATUSES: tuple[Status, ...] = ("declared", "approved", "derived")

Stored = Mapping[str, Any]


def node_of(schema: Schema, labels: list[str], stored: Stored) -> Node:
    uri, kind = stored["uri"], stored.get("class")
    if not (isinstance(kind, str) and kind in schema.classes):
        known = (label for label in labels if label in schema.classes and label != "Retired")
        kind = max(known, key=lambda label: len(schema.classes[label].labels))
    types = schema.classes[kind].properties
    properties: dict[str, Any] = {
        name: value
        for name, value in stored.items()
        if type(value) is types.get(name) and name not in RESERVED
    }
    if "columns" in properties and not _texts(properties["columns"]):
        del properties["columns"]
    key, *origin = (str(stored.get(name) or "") for name in ("id", "source", "part", "digest"))
    # A node that reqgraph did not make belongs to no source, so no import changes it.
    source, part, digest = origin if uri.startswith(NODE_PREFIX) else ("", "", "")
    return Node(uri, kind, key, source, part, digest, "Retired" in labels, properties)


def link_of(source: str, target: str, kind: str, retired: bool, stored: Stored) -> Link:
    """The edge's type `kind`, not a property, says whether it is a guess, a fact or refused."""

    def text(name: str) -> str:
        value = stored.get(name)
        return value if isinstance(value, str) else ""

    stated_in, score = _texts(text("statedIn")), stored.get("score")
    status: Status = "rejected" if kind == "RejectedLink" else "proposed"
    if not kind.startswith(("PROPOSED_", "RejectedLink")):
        status = next((known for known in FACT_STATUSES if known == text("status")), "declared")
    return Link(
        text("id"),
        source,
        text("relationName"),
        target,
        status,
        stored.get("suspect") is True,
        retired,
        stated_in or (BY_HAND if status == "declared" else {}),
        text("statedBasis"),
        text("service"),
        text("method"),
        text("run"),
        score if isinstance(score, float) else None,
        text("evidence"),
        "approved" if status == "approved" else "rejected" if status == "rejected" else None,
        text("decidedBy"),
        text("decidedAt"),
        text("basis"),
    )


def drawn_link(schema: Schema, source: Node, relation: str, target: Node) -> Link | None:
    """The link that an edge drawn by hand states, if the ontology allows it."""
    if source == target or (source.kind, target.kind) not in schema.relations[relation].ends:
        return None
    link = new_link(schema, source.uri, relation, target.uri)
    return link._replace(retired=source.retired or target.retired)


def also_drawn(link: Link) -> Link:
    """Like any declaration, a drawn edge outranks a proposal but not a decision."""
    link = link._replace(stated_in={**link.stated_in, **BY_HAND})
    return link if link.verdict else without_prediction(link)._replace(status="declared")


def _texts(packed: str) -> dict[str, str]:
    with suppress(orjson.JSONDecodeError, AttributeError):
        return {name: str(value) for name, value in orjson.loads(packed or "{}").items()}
    return {}
