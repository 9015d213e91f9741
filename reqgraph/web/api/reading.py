"""Lists and single items."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Depends, Query

from reqgraph.kg.links import Status
from reqgraph.kg.store import Graph
from reqgraph.project.answers.checking import Checked
from reqgraph.project.answers.impact import Impact, impact_of
from reqgraph.project.names import names_of
from reqgraph.project.needs import Change, Need
from reqgraph.project.sources.versions import Difference
from reqgraph.project.teaching.consulting import State
from reqgraph.project.views import records
from reqgraph.project.views.ontology import ChangeRecord, Delta, Entry, Step
from reqgraph.project.views.records import (
    ItemDetail,
    LinkDetail,
    LinkRecord,
    Requirement,
    Review,
    Wording,
)
from reqgraph.project.views.risks import Risk
from reqgraph.project.views.searching import Order, Search, search
from reqgraph.project.views.status import ProjectStatus
from reqgraph.project.views.waiting import Sieve, waiting
from reqgraph.services.impact.listing import DEPTH
from reqgraph.web.api.shapes import Api, Page, Paged
from reqgraph.web.reranking import rescored
from reqgraph.web.site import Viewer

router = Api("Reading")
Words = Annotated[str, Query(max_length=200, description="Each must be in the key or the text.")]


async def _search(
    words: Words = "",
    source: str | None = None,
    without: Literal["code", "tests", ""] = "",
    label: Annotated[str | None, Query(description="As in `type=functional`.")] = None,
    risk: Annotated[int, Query(ge=0, le=5, description="The lowest level.")] = 0,
    order: Order = "file",
) -> Search:
    return Search(words, source, without or None, label, risk, order)


async def _sieve(
    relation: str | None = None,
    only: Literal["suspect", "proposed", ""] = "",
    least: Annotated[float, Query(ge=0, le=1, description="The lowest score.")] = 0,
    words: Words = "",
) -> Sieve:
    return Sieve(relation, only or None, least, words)


Searched = Annotated[Search, Depends(_search)]
Sieved = Annotated[Sieve, Depends(_sieve)]


@router.json("GET", "/status")
def status(caller: Viewer) -> ProjectStatus:
    """The sources, the coverage and what waits for a decision."""
    return caller.project.status()


@router.json("GET", "/requirements")
def requirements(caller: Viewer, wanted: Searched, window: Paged) -> Page[Requirement]:
    """Search, filter and sort the requirements."""
    return caller.project.read(
        lambda graph: window.of(search(graph, wanted), partial(records.requirements, graph))
    )


@router.json("GET", "/wording")
def wording(caller: Viewer, window: Paged) -> Page[Wording]:
    """Whether each requirement conforms to EARS, and its faults."""
    return window.of(caller.project.wording())


@router.json("GET", "/risks")
def risks(caller: Viewer, window: Paged) -> Page[Risk]:
    """The highest first."""
    return window.of(caller.project.risks())


@router.json("GET", "/reviews")
def reviews(caller: Viewer, window: Paged) -> Page[Review]:
    """App reviews with their labels."""
    return window.of(caller.project.reviews())


@router.json("GET", "/needs")
def needs(caller: Viewer, window: Paged) -> Page[Need]:
    """What reviews ask for, the most asked for first."""
    return window.of(caller.project.needs())


@router.json("GET", "/changes")
def changes(
    caller: Viewer, window: Paged, status: Literal["pending", "approved", "rejected"] = "pending"
) -> Page[Change | ChangeRecord]:
    """New requirements and changes to the ontology."""
    return window.of(caller.project.changes(status=status))


@router.json("GET", "/links")
def links(
    caller: Viewer,
    window: Paged,
    status: Status | None = None,
    relation: str | None = None,
    suspect: bool | None = None,
) -> Page[LinkRecord]:
    """Trace links, or those of a relation and its kinds, in the order of their ids."""

    def work(graph: Graph) -> Page[LinkRecord]:
        found = records.links_of(graph, status, relation, suspect)
        return window.of(found, partial(records.in_order, graph))

    return caller.project.read(work)


@router.json("GET", "/queue")
def queue(caller: Viewer, sieve: Sieved, window: Paged) -> Page[LinkRecord]:
    """Suspect links, then proposals from the best down, as the latest decisions rank them."""

    def work(graph: Graph) -> Page[LinkRecord]:
        ranking = caller.site.reranking.current(graph)
        found = waiting(graph, sieve, ranking.scores)
        return window.of(found, lambda links: records.in_order(graph, rescored(ranking, links)))

    return caller.project.read(work)


@router.json("GET", "/show")
def show(caller: Viewer, name: str) -> ItemDetail | LinkDetail | ChangeRecord:
    """An item by its key, path, class name or URI, or a link or a change by its id."""
    return caller.project.show(name)


@router.json("GET", "/impact")
def impact(
    caller: Viewer,
    name: Annotated[list[str], Query(max_length=100)],
    depth: Annotated[int, Query(ge=1, le=DEPTH)] = DEPTH,
    proposals: Annotated[int, Query(ge=0, le=5)] = 1,
    wide: bool = False,
) -> Impact:
    """What a change to the named items touches. Git ranges are for the command line."""

    def work(graph: Graph) -> Impact:
        uris = {names_of(graph).one(one, retired=True).uri for one in name}
        return impact_of(graph, uris, depth=depth, proposals=proposals, wide=wide)

    return caller.project.read(work)


@router.json("GET", "/check")
def check(caller: Viewer) -> Checked:
    """The findings under the project's settings."""
    return caller.project.check()


@router.json("GET", "/diff")
def diff(caller: Viewer, old: str | None = None, new: str | None = None) -> Difference:
    """Compare two of `SOURCE` and `SOURCE@VERSION`. With fewer, the last change."""
    return caller.project.diff(old, new, files=False)


@router.json("GET", "/ontology/terms")
def ontology_terms(caller: Viewer, window: Paged) -> Page[Entry]:
    """The services and features."""
    return window.of(caller.project.ontology.tree().terms)


@router.json("GET", "/ontology/history")
def ontology_history(caller: Viewer, window: Paged) -> Page[Step]:
    """One version for each approval and undo."""
    return window.of(caller.project.ontology.history())


@router.json("GET", "/ontology/diff")
def ontology_diff(caller: Viewer, old: int | None = None, new: int | None = None) -> Delta:
    """What differs between two versions. By default, what the last one did."""
    return caller.project.ontology.diff(old, new)


@router.json("GET", "/llm")
def llm(caller: Viewer) -> State:
    """Whether a language server is named, and the tokens spent."""
    return caller.project.llm.state()
