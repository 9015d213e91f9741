"""Records from Neo4j. People may edit it in Browser, so only what fits the schema is read."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import orjson
from neo4j import ManagedTransaction

from reqgraph.kg.links import Link, Status, new_link
from reqgraph.kg.neo4j.connection import Connection
from reqgraph.kg.neo4j.layout import Root, read_root
from reqgraph.kg.neo4j.revisions import changes_between, revision_of
from reqgraph.kg.property_graph import relationship_type
from reqgraph.kg.store import Names
from reqgraph.ontology.batch import NODE_PREFIX, Node
from reqgraph.ontology.schema import Schema, read_schema
from reqgraph.ontology.validation import RESERVED

BY_HAND = {"Neo4j": ""}  # where a link stands that someone drew in Browser
PLAIN_IRI = "[a-z][a-z0-9+.-]*:[A-Za-z0-9/._~:-]+(#[A-Za-z0-9._-]*)?"
BRIEF = "n {.uri, .id, .source, .part, .digest, .was}"


def visible(node: str) -> str:
    """reqgraph's own nodes, and requirements that someone made by hand with a usable URI."""
    by_hand = f"{node}:Requirement AND {node}.uri =~ '{PLAIN_IRI}'"
    return f"({node}.uri STARTS WITH '{NODE_PREFIX}' OR ({by_hand}))"


class Conflict(Exception):  # noqa: N818
    """Another writer committed while this transaction was reading."""


class Reader:
    def __init__(self, connection: Connection, transaction: ManagedTransaction, root: Root) -> None:
        self.connection, self.transaction, self.root = connection, transaction, root

    @cached_property
    def schema(self) -> Schema:
        query = f"MATCH (n:Extension) WHERE {visible('n')} RETURN n.text ORDER BY n.uri"
        return read_schema(*(text for (text,) in self.rows(query)))

    def nodes(
        self,
        *,
        uris: Names = None,
        kinds: Names = None,
        sources: Names = None,
        ids: Names = None,
        retired: bool | None = False,
        brief: bool = False,
    ) -> list[Node]:
        # Extensions are read before it is known whether they make a schema.
        schema = read_schema() if kinds == ["Extension"] else self.schema
        among = {"uri": uris, "id": ids, "source": None if sources and "" in sources else sources}
        given = {key: list(values) for key, values in among.items() if values is not None}
        labels = ["Resource"]
        if kinds is not None and uris is None:
            labels = [kind for kind in kinds if kind in schema.classes]
            labels += ["Retired"] * (retired is not False)
        if not labels or not all(given.values()):
            return []
        tests = " AND ".join([visible("n"), *(f"n.{key} IN ${key}" for key in given)])
        rows = self.rows(
            f"MATCH (n:{'|'.join(labels)}) WHERE n:Resource AND {tests} "
            f"RETURN labels(n), {BRIEF if brief else 'properties(n)'}",
            **given,
        )
        return sorted(
            node
            for node in (_node(schema, *row) for row in rows)
            if retired in (None, node.retired)
            and (kinds is None or node.kind in kinds)
            and (sources is None or node.source in sources)
        )

    def links(
        self,
        *,
        ids: Names = None,
        relations: Names = None,
        statuses: Collection[Status] | None = None,
        touching: Names = None,
        stated_in: str | None = None,
        service: str | None = None,
        suspect: bool | None = None,
        retired: bool | None = False,
    ) -> list[Link]:
        if any(
            values is not None and not values for values in (ids, relations, statuses, touching)
        ):
            return []
        # The server narrows the links down; those drawn by hand, with no id, are judged below.
        narrowing: dict[str, tuple[str, Any]] = {
            "ids": ("l.id IN $ids", ids and list(ids)),
            "statuses": ("l.status IN $statuses", statuses and list(statuses)),
            "relations": ("l.relationName IN $relations", relations and list(relations)),
            "source": (
                "l.statedIn CONTAINS $source",
                None if stated_in is None else orjson.dumps(stated_in).decode(),
            ),
            "service": ("l.service = $service", service),
            "suspect": ("l.suspect = $suspect", suspect),
        }
        given = {name: value for name, (_, value) in narrowing.items() if value is not None}
        tests = " AND ".join(["true", *(narrowing[name][0] for name in given)])
        given["touching"] = touching and list(touching)
        found = self._edges(tests, given, relations)
        if statuses is None or "rejected" in statuses:
            found |= self._rejections(tests, given)
        wanted = ids and set(ids)
        return [
            link
            for link in sorted(found.values())
            if (not wanted or link.id in wanted)
            and (relations is None or link.relation in relations)
            and (statuses is None or link.status in statuses)
            and (stated_in is None or stated_in in link.stated_in)
            and service in (None, link.service)
            and suspect in (None, link.suspect)
            and retired in (None, link.retired)
        ]

    def revision(self) -> str:
        return self._revision

    def changes_since(self, revision: str) -> set[str] | None:
        return changes_between(revision, self._revision, self.root)

    def rows(self, query: str, /, **parameters: Any) -> list[Any]:
        rows = list(self.transaction.run(query, parameters))
        if read_root(self.transaction) != self.root:
            raise Conflict
        return rows

    @cached_property
    def _revision(self) -> str:
        """As first asked for, so that what is read afterwards is never older than it."""
        return revision_of(self.connection, self.transaction, self.root)

    def _edges(self, tests: str, given: Mapping[str, Any], relations: Names) -> dict[str, Link]:
        schema = self.schema
        plain = {relationship_type(name): name for name in schema.below("relation")}
        wanted = [name for name in plain.values() if relations is None or name in relations]
        twins = [twin for name in wanted if (twin := schema.relations[name].twin)]
        kinds = "|".join(map(relationship_type, [*wanted, *twins, "retiredLink"]))
        match = f"MATCH (a:Resource)-[l:{kinds}]->(b:Resource)"
        if given["touching"]:
            match = (
                f"MATCH (n:Resource)-[l:{kinds}]-(:Resource) WHERE n.uri IN $touching "
                "WITH DISTINCT l WITH l, startNode(l) AS a, endNode(l) AS b"
            )
        rows = self.rows(
            f"{match} WHERE (l.id IS NULL OR ({tests})) AND {visible('a')} AND {visible('b')} "
            "RETURN a.uri, b.uri, type(l), properties(l), "
            "CASE WHEN l.relationName IS NULL THEN [labels(a), labels(b)] END",
            **given,
        )
        found: dict[str, Link] = {}
        for source, target, kind, properties, end_labels in rows:
            if end_labels is None:
                if "id" in properties and properties["relationName"] in schema.relations:
                    found[properties["id"]] = _link(
                        source, target, kind == "RETIRED_LINK", properties
                    )
            elif kind in plain and source != target:
                ends = tuple(_kind(schema, labels) for labels in end_labels)
                if ends in schema.relations[plain[kind]].ends:
                    link = new_link(schema, source, plain[kind], target)
                    found.setdefault(link.id, link._replace(status="declared", stated_in=BY_HAND))
        return found

    def _rejections(self, tests: str, given: Mapping[str, Any]) -> dict[str, Link]:
        if given["touching"]:
            tests += " AND (l.linkSource IN $touching OR l.linkTarget IN $touching)"
        rows = self.rows(
            f"MATCH (l:RejectedLink) WHERE {tests} "
            "MATCH (a:Resource {uri: l.linkSource}), (b:Resource {uri: l.linkTarget}) "
            "RETURN a.uri, b.uri, a:Retired OR b:Retired, properties(l)",
            **given,
        )
        return {link.id: link for link in (_link(*row) for row in rows)}


def _kind(schema: Schema, labels: list[Any]) -> str:
    known = (str(label) for label in labels if label in schema.classes)
    return max(known, key=lambda label: len(schema.classes[label].labels))


def _node(schema: Schema, labels: list[str], stored: Mapping[str, Any]) -> Node:
    uri, retired = stored["uri"], "Retired" in labels
    kind = _kind(schema, [stored.get("was"), "Resource"] if retired else labels)
    types = schema.classes[kind].properties
    properties: dict[str, Any] = {
        name: value
        for name, value in stored.items()
        if type(value) is types.get(name) and name not in RESERVED
    }
    key, *origin = (str(stored.get(name) or "") for name in ("id", "source", "part", "digest"))
    # A node that reqgraph did not make belongs to no source, so no import changes it.
    source, part, digest = origin if uri.startswith(NODE_PREFIX) else ("", "", "")
    return Node(uri, kind, key, source, part, digest, retired, properties)


def _link(source: str, target: str, retired: bool, stored: Mapping[str, Any]) -> Link:
    get, status = stored.get, stored.get("status", "proposed")
    return Link(
        stored["id"],
        source,
        stored["relationName"],
        target,
        status,
        get("suspect", False),
        retired,
        orjson.loads(get("statedIn", "{}")),
        get("statedBasis", ""),
        get("service", ""),
        get("method", ""),
        get("run", ""),
        get("score"),
        get("evidence", ""),
        status if status in ("approved", "rejected") else None,
        get("decidedBy", ""),
        get("decidedAt", ""),
        get("basis", ""),
    )
