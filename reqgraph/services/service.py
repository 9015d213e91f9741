"""What a service declares, and the services that `analyze` runs."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch
from reqgraph.progress import Progress


class PairRow(NamedTuple):
    """`first` and `second` are texts or keys."""

    where: str
    first: str
    second: str
    label: str


class Learning(NamedTuple):
    """For `stacking` and `bert`. `pairs` and `skipped` are a table's rows; `lexicon` is a text."""

    pairs: Sequence[PairRow] | None = None
    skipped: Sequence[tuple[str, str]] = ()
    lexicon: str = ""
    base: str | None = None
    epochs: int | None = None
    loss: str = "weighted"


class Options(NamedTuple):
    """`folder` is the project's. `named`: the user asked for this service, not for all."""

    topics: int | None = None
    folder: Path | None = None
    named: bool = False
    learning: Learning = Learning()

    @property
    def cache(self) -> Path | None:
        return self.folder and self.folder / "cache"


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


CLASSIFY = Service(
    "classify",
    needs=("Requirement",),
    proposes=("hasPattern", "hasType", "hasQuality", "hasIntent", "hasReading"),
    makes=("Reading",),
    methods={"default": "classify.requirements:classify"},
)
REVIEWS = Service(
    "reviews",
    needs=("Review",),
    proposes=("derivedFrom", "hasIntent", "hasReading"),
    makes=("Reading", "ProposedRequirement"),
    methods={"default": "reviews.mining:mine"},
)
TRACE = Service(
    "trace",
    needs=("Requirement", "CodeUnit"),
    proposes=("implementedBy", "verifiedBy", "subConceptOf", "introduces"),
    makes=("Concept",),
    methods={"rank": "trace.rank:propose", "lsi": "trace.lsi:propose"},
)
FEATURES = Service(
    "features",
    needs=(),
    proposes=("refersTo", "conflictsWith", "complements"),
    makes=("OntologyChange",),
    methods={"default": "features.service:propose"},
)
REFINE = Service(
    "refine",
    needs=("Requirement",),
    proposes=("refines",),
    makes=(),
    methods={"rank": "depend.refinement:propose"},
)
DEPEND = Service(
    "depend",
    needs=("Requirement",),
    proposes=(
        "dependsOn",
        "requires",
        "triggers",
        "calls",
        "conflictsWith",
        "isPartOf",
        "similarTo",
    ),
    makes=(),
    methods={
        "rank": "depend.dependencies:propose",
        "stacking": "pairs.propose:stacking",
        "bert": "pairs.propose:bert",
    },
)
CONFLICT = Service(
    "conflict",
    needs=("Requirement",),
    proposes=("conflictsWith", "similarTo"),
    makes=(),
    methods={"default": "conflict.finding:propose"},
)
RISK = Service(
    "risk",
    needs=("Requirement",),
    proposes=("hasRisk",),
    makes=("ComputedRisk",),
    methods={"default": "risk.service:assess"},
)
POSET = Service(
    "poset",
    needs=("Requirement", "CodeUnit"),
    proposes=("subConceptOf", "introduces"),
    makes=("Concept",),
    methods={"approved": "poset.approved:build"},
)
# In the order that they run: later ones use the labels, and pass over pairs that are proposed.
SERVICES = {s.name: s for s in (CLASSIFY, REVIEWS, FEATURES, TRACE, REFINE, CONFLICT, DEPEND, RISK)}
