"""The Graph protocol on a Neo4j transaction."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import orjson
from neo4j import ManagedTransaction

from reqgraph.kg.links import Link, Status
from reqgraph.kg.neo4j.connection import Connection
from reqgraph.kg.neo4j.layout import Root, read_root
from reqgraph.kg.neo4j.records import also_drawn, drawn_link, link_of, node_of
from reqgraph.kg.neo4j.revisions import changes_between, revision_of
from reqgraph.kg.property_graph import relationship_type
from reqgraph.kg.store import Names, Remembering
from reqgraph.ontology.batch import NODE_PREFIX, Node
from reqgraph.ontology.schema import Schema, read_schema

PLAIN_IRI = "[a-z][a-z0-9+.-]*:[A-Za-z0-9/._~:-]+(#[A-Za-z0-9._-]*)?"
BRIEF = "n {.uri, .id, .source, .part, .digest, .class}"


def visible(node: str) -> str:
    """reqgraph's own nodes, and requirements that someone made by hand with a usable URI."""
    by_hand = f"{node}:Requirement AND {node}.uri =~ '{PLAIN_IRI}'"
    return f"({node}.uri STARTS WITH '{NODE_PREFIX}' OR ({by_hand}))"


class Conflict(Exception):  # noqa: N818
    """Another writer committed while this transaction was reading."""


class Reader(Remembering):
    def __init__(
        self,
        connection: Connection,
        transaction: ManagedTransaction,
        root: Root,
        lenient: bool = False,
    ) -> None:
        """One that is `lenient` reads on past commits that changed only links and decisions."""
        self.connection, self.transaction, self.root = connection, transaction, root
        self._lenient = lenient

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
            for node in (node_of(schema, *row) for row in rows)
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
        # The server narrows the links down; the exact tests follow.
        narrowing: dict[str, tuple[str, Any]] = {
            "ids": ("l.id IN $ids", ids and list(ids)),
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
        rejected = statuses is None or "rejected" in statuses
        found, drawn = self._stored(tests, given, relations, rejected=rejected)
        if drawn:  # each joins the link that says the same, whether or not that passed the tests
            same = {"ids": list(drawn), "touching": [link.source for link in drawn.values()]}
            known, _ = self._stored("l.id IN $ids", same, relations, rejected=True)
            found |= {i: also_drawn(known.get(i, link)) for i, link in drawn.items()}
        wanted = ids and set(ids)
        return [
            link
            for link in sorted(found.values())
            if (not wanted or link.id in wanted)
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
        now = read_root(self.transaction)
        if now != self.root and not (self._lenient and now and now.items == self.root.items):
            raise Conflict
        return rows

    @cached_property
    def _revision(self) -> str:
        """As first asked for, so that what is read afterwards is never older than it."""
        return revision_of(self.connection, self.transaction, self.root)

    def _stored(
        self, tests: str, given: Mapping[str, Any], relations: Names, *, rejected: bool
    ) -> tuple[dict[str, Link], dict[str, Link]]:
        """By id: reqgraph's links that pass `tests`, and all that people drew by hand."""
        schema = self.schema
        wanted = [n for n in schema.below("relation") if relations is None or n in relations]
        plain = {relationship_type(name): name for name in wanted}
        twins = [twin for name in wanted if (twin := schema.relations[name].twin)]
        kinds = "|".join(map(relationship_type, [*wanted, *twins, "retiredLink"]))
        match = f"MATCH (a:Resource)-[l:{kinds}]->(b:Resource)"
        if given["touching"]:
            match = (
                f"MATCH (n:Resource)-[l:{kinds}]-(:Resource) WHERE n.uri IN $touching "
                "WITH DISTINCT l WITH l, startNode(l) AS a, endNode(l) AS b"
            )
        rows = self.rows(
            f"{match} WHERE (l.relationName IS NULL OR ({tests})) "
            f"AND {visible('a')} AND {visible('b')} "
            "RETURN a.uri, b.uri, type(l), type(l) = 'RETIRED_LINK', properties(l)",
            **given,
        )
        if rejected:
            near = " AND (l.linkSource IN $touching OR l.linkTarget IN $touching)"
            rows += self.rows(
                f"MATCH (l:RejectedLink) WHERE {tests}{near if given['touching'] else ''} "
                "MATCH (a:Resource {uri: l.linkSource}), (b:Resource {uri: l.linkTarget}) "
                "RETURN a.uri, b.uri, 'RejectedLink', a:Retired OR b:Retired, properties(l)",
                **given,
            )
        links = (link_of(*row) for row in rows)
        by_hand = [row for row in rows if "relationName" not in row[4] and row[2] in plain]
        uris = {uri for row in by_hand for uri in row[:2]}
        ends = {node.uri: node for node in self.nodes(uris=uris, retired=None, brief=True)}
        drawn = (drawn_link(schema, ends[a], plain[kind], ends[b]) for a, b, kind, *_ in by_hand)
        return (
            {link.id: link for link in links if link.id and link.relation in wanted},
            {link.id: link for link in drawn if link},
        )
