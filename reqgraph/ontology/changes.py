"""A change to a project's ontology, as typed data that reads as a sentence."""

import re
from typing import NamedTuple

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.ontology.batch import digest

LONGEST = 100  # characters of a name

# Each kind's fields, in the order that people give them, with `?` on one that may be empty.
KINDS = {
    "addService": ("term", 'Add the service "{term}"'),
    "addFeature": ("term target?", 'Add the feature "{term}"{under}'),
    "addSynonym": ("term name", 'Add "{name}" as a synonym of "{term}"'),
    "addRelation": ("term relation target", 'Add that "{term}" {relation} "{target}"'),
    "removeRelation": ("term relation target", 'Remove that "{term}" {relation} "{target}"'),
    "move": ("term target?", 'Move "{term}"{moved}'),
    "rename": ("term name", 'Rename "{term}" to "{name}"'),
    "merge": ("term target", 'Merge "{term}" into "{target}"'),
    "retire": ("term", 'Retire "{term}"'),
    "addClass": ("term target?", "Add the class {term}{kind_of}"),
    "addRelationKind": ("term target?", "Add the relation {term}{kind_of}"),
}


class Change(NamedTuple):
    """Terms are given by name, so that a change can speak of one that another will add."""

    kind: str
    term: str
    name: str = ""
    relation: str = ""
    target: str = ""

    @property
    def sentence(self) -> str:
        under = f' under "{self.target}"' * bool(self.target)
        more = {"under": under, "moved": under or " to the top"}
        more["kind_of"] = f", a kind of {self.target}" * bool(self.target)
        return KINDS[self.kind][1].format(**self._asdict(), **more) + "."

    @property
    def id(self) -> str:
        """The same for the same request in another spelling, or a new term under another parent,
        so that a rejected change does not come back."""
        new = self.kind in ("addService", "addFeature", "addClass", "addRelationKind")
        return "C-" + digest(" ".join([self.kind, *map(fold, self[1:2] if new else self[1:])]))[:8]


class Proposal(NamedTuple):
    """`basis` has the URIs of the requirements or reviews behind the change. Changes with one
    `bundle`, such as the key of the requirement that they are about, can be decided together."""

    change: Change
    proposer: str
    reason: str = ""
    basis: tuple[str, ...] = ()
    bundle: str = ""
    score: float | None = None


def fields_of(kind: str) -> list[str]:
    if kind not in KINDS:
        raise ReqgraphError(f"{kind} is no kind of change. {suggest(kind, KINDS)}")
    return KINDS[kind][0].split()


def tidied(change: Change) -> Change:
    """With only the fields of its kind, each on one line."""
    values = {}
    for field in fields_of(change.kind):
        name = field.rstrip("?")
        values[name] = value = " ".join(str(getattr(change, name)).split())
        if (value or name == field) and not fold(value):
            raise ReqgraphError(f"{change.kind} needs a {name} with letters or digits.")
        if len(value) > LONGEST or not value.isprintable():
            raise ReqgraphError(f"A {name} is up to {LONGEST} printable characters.")
    return Change(change.kind, **values)


def fold(name: str) -> str:
    """`Standing orders`, `standing_order` and `StandingOrder` are one name."""
    return re.sub(r"(?<=[^\Wsiu]{2})s$", "", re.sub(r"[^\w+#]|_", "", name.casefold()))
