"""The requirements, code and links that tracing reads."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from reqgraph.kg.links import Link
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Node, wording
from reqgraph.ontology.document import Entry, Field, unpack
from reqgraph.services.text.terms import Terms, language_of

SCAFFOLDING = re.compile(
    r"(?:(?<![a-z])(?:stub|mock|fake|helper|fixture|conftest|support)|Stub|Mock|Fake|Helper|Fixture)"
    r"s?(?![a-z])"
)


class Unit(NamedTuple):
    """Its entries are unpacked only when asked for, and those of the fields `without` left out."""

    node: Node
    without: Collection[Field] = ()

    @property
    def entries(self) -> list[Entry]:
        return [e for e in unpack(self.node.text("document")) if e.field not in self.without]


class File(NamedTuple):
    """`units` are the file itself and its classes."""

    path: str
    units: list[Unit]

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for unit in self.units for entry in unit.entries)

    @property
    def targets(self) -> list[Unit]:
        """The units to link to: the file counts beside its classes only if it has functions."""
        return [
            unit
            for unit in self.units
            if unit.node.kind != "CodeFile"
            or len(self.units) == 1
            or any(entry.field == "method" for entry in unit.entries)
        ]


class Corpus(NamedTuple):
    """`pools` has the files for each relation: tests verify, other code implements."""

    requirements: list[Node]
    pools: dict[str, list[File]]
    settled: list[Link]
    references: list[Link]
    terms: Terms


def read_corpus(graph: Graph) -> Corpus:
    schema = schema_of(graph)
    requirements = graph.nodes(kinds=schema.kinds("Requirement"))
    units = defaultdict(list)
    for node in graph.nodes(kinds=schema.kinds("CodeUnit")):
        units[node.part, node.source].append(Unit(node))
    pools = defaultdict(list)
    for (path, _), group in sorted(units.items()):
        file = File(path, group)
        if not group[0].node.properties.get("test"):
            pools["implementedBy"].append(file)
        elif _can_verify(file):
            pools["verifiedBy"].append(file)
    return Corpus(
        requirements,
        dict(pools),
        settled=graph.links(
            relations=schema.below("implementedBy") + schema.below("verifiedBy"),
            statuses=["declared", "approved", "rejected"],
        ),
        references=graph.links(relations=["uses", "extends"]),
        terms=Terms(language_of(map(wording, requirements))),
    )


def _can_verify(file: File) -> bool:
    """Stubs and helpers check nothing, and neither does a header, which calls nothing."""
    tests_it = re.search(r"(?i)^test_|[a-z_.](tests?|spec)\.\w+$", file.path.rpartition("/")[2])
    scaffolding = SCAFFOLDING.search(file.path) and not tests_it
    return not scaffolding and any(entry.field == "call" for entry in file.entries)
