"""Decisions, each recorded under its user's name."""

from typing import Annotated

from pydantic import Field

from reqgraph.kg.decisions import Action
from reqgraph.project.deciding import Decided, Ruling
from reqgraph.project.views.ontology import ChangeRecord
from reqgraph.project.views.records import LinkRecord
from reqgraph.web.api.shapes import Api, Body
from reqgraph.web.site import Reviewer

router = Api("Deciding")


class Noted(Body):
    note: str = Field("", max_length=2_000)


class Guarded(Noted):
    basis: str | None = Field(
        None, description="Each link's from `show`, spaced: refuse if an end has changed since."
    )
    overrule: bool = Field(False, description="Go on even where someone else's decision stands.")


class Deciding(Guarded):
    action: Action
    ids: Annotated[list[str], Field(min_length=1, max_length=1_000)]
    text: str | None = Field(None, description="Rewords one new requirement.")
    edits: dict[str, str] = Field({}, description="Sets fields of one change to the ontology.")


class Restating(Guarded):
    id: str
    relation: str


class Linking(Noted):
    source: str
    relation: str
    target: str


class Labelling(Noted):
    name: str
    pattern: str | None = None
    type: str | None = None
    quality: str | None = None
    intent: str | None = None


class Proposing(Body):
    kind: str
    values: Annotated[list[str], Field(max_length=3)]
    reason: str = Field("", max_length=2_000)
    grounds: Annotated[list[str], Field(max_length=100)] = []
    approve: bool = False


@router.json("POST", "/decisions")
def decide(caller: Reviewer, asked: Deciding) -> list[Decided]:
    """Approve, reject or undo links and changes: all of them, or none."""
    ruling = Ruling(**asked.model_dump(exclude={"ids"}))
    decided = caller.project.decide(asked.ids, ruling)
    caller.site.reranking.note(decided)
    return decided


@router.json("POST", "/restatements")
def restate(caller: Reviewer, asked: Restating) -> list[Decided]:
    """Reject a link, and approve one of another relation between its ends."""
    decided = caller.project.restate(asked.id, **asked.model_dump(exclude={"id"}))
    caller.site.reranking.note(decided)
    return decided


@router.json("POST", "/links")
def link(caller: Reviewer, asked: Linking) -> LinkRecord:
    """Add an approved link between two named items."""
    made = caller.project.link(**asked.model_dump())
    caller.site.reranking.note([made])
    return made


@router.json("POST", "/labels")
def label(caller: Reviewer, asked: Labelling) -> list[LinkRecord]:
    """Set an item's labels."""
    return caller.project.label(asked.name, **asked.model_dump(exclude={"name"}, exclude_none=True))


@router.json("POST", "/changes")
def propose(caller: Reviewer, asked: Proposing) -> ChangeRecord:
    """Propose a change to the ontology. `values` are the kind's fields in order."""
    return caller.project.ontology.propose(
        asked.kind,
        *asked.values,
        reason=asked.reason,
        grounds=tuple(asked.grounds),
        approve=asked.approve,
    )
