"""A stored link, and how its status follows from what files, services and people said."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from reqgraph.ontology.batch import Node, digest
from reqgraph.ontology.labels import LABELS
from reqgraph.ontology.schema import Schema

Status = Literal["proposed", "declared", "approved", "rejected", "derived"]
Verdict = Literal["approved", "rejected"]

FACTS: tuple[Status, ...] = ("declared", "approved")


class Link(NamedTuple):
    """One relation between two URIs.

    Files (`stated_in`), a service (`service` to `evidence`) and a person (`verdict` to `basis`)
    each have their own fields, so that none overwrites what another said. `settle` works out
    `status`, `suspect` and `retired` from them.
    """

    id: str
    source: str
    relation: str
    target: str
    status: Status = "proposed"
    suspect: bool = False
    retired: bool = False
    stated_in: Mapping[str, str] = MappingProxyType({})
    stated_basis: str = ""
    service: str = ""
    method: str = ""
    run: str = ""
    score: float | None = None
    evidence: str = ""
    verdict: Verdict | None = None
    decided_by: str = ""
    decided_at: str = ""
    basis: str = ""


def new_link(schema: Schema, source: str, relation: str, target: str) -> Link:
    """The same ends and relation always give the same id, in either order when symmetric."""
    rule = schema.relations.get(relation)
    if rule and rule.symmetric and target < source:
        source, target = target, source
    return Link(digest(f"{source} {relation} {target}"), source, relation, target)


def basis_of(source: Node, target: Node) -> str:
    return f"{source.digest}/{target.digest}"


def origin(link: Link) -> str:
    """Where a label or a risk comes from, since a predicted one has the plain relation too."""
    if link.relation not in LABELS and link.relation != "hasRisk":
        return ""
    if link.verdict:
        return "person"
    if link.relation == "hasRisk" and link.evidence == "score":
        return "score"
    return "file" if link.stated_in or link.score is None else "predicted"


def without_prediction(link: Link) -> Link:
    return link._replace(service="", method="", run="", score=None, evidence="")


def settle(schema: Schema, link: Link, source: Node, target: Node) -> Link | None:
    """The link as it should be stored, or None when nothing stands behind it any more."""
    rule = schema.relations[link.relation]
    retired = source.retired or target.retired
    now = basis_of(source, target) if rule.traced else ""
    if not link.verdict and link.relation == "isPartOf" and target.kind == "Section":
        now = link.stated_basis or now  # a reworded item still stands under its heading
    stated_basis = (link.stated_basis or now) if link.stated_in else ""
    status: Status
    if link.verdict:
        status, suspect = (
            link.verdict,
            link.verdict == "approved" and rule.traced and link.basis != now,
        )
    elif link.stated_in:
        status, suspect = "declared", stated_basis != now
        link = without_prediction(link) if link.service else link
    elif link.service and not retired:
        status, suspect = "proposed" if rule.traced else "derived", False
    else:
        return None
    return link._replace(status=status, suspect=suspect, retired=retired, stated_basis=stated_basis)
