"""What a service declares, and the services that `analyze` runs."""

from collections.abc import Callable, Mapping
from pkgutil import resolve_name
from typing import NamedTuple

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch
from reqgraph.progress import Progress


class Options(NamedTuple):
    topics: int | None = None


Method = Callable[[Graph, Options, Progress], Batch]


class Service(NamedTuple):
    """`needs` and `makes` are classes. Methods are given by address, the default one first, so
    that their libraries load only when they run."""

    name: str
    needs: tuple[str, ...]
    proposes: tuple[str, ...]
    makes: tuple[str, ...]
    methods: Mapping[str, str]

    def load(self, method: str) -> Method:
        found: Method = resolve_name(f"reqgraph.services.{self.methods[method]}")
        return found


TRACE = Service(
    "trace",
    needs=("Requirement", "CodeUnit"),
    proposes=("implementedBy", "verifiedBy", "subConceptOf", "introduces"),
    makes=("Concept",),
    methods={"rank": "trace.rank:propose", "lsi": "trace.lsi:propose"},
)
POSET = Service(
    "poset",
    needs=("Requirement", "CodeUnit"),
    proposes=("subConceptOf", "introduces"),
    makes=("Concept",),
    methods={"approved": "poset.approved:build"},
)
SERVICES = {service.name: service for service in (TRACE,)}
