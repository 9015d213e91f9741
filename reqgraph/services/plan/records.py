"""A release plan as records."""

from typing import Literal, NamedTuple

from reqgraph.kg.links import Status

Outcome = Literal["planned", "later", "done", "dropped", "too large", "conflict", "blocked"]


class Placement(NamedTuple):
    """`release` counts from 1, and is None unless `outcome` is `planned`.

    `reviews` counts those behind `value`. `flags` are what a person should look at.
    """

    id: str
    release: int | None
    outcome: Outcome
    uri: str
    text: str
    priority: str
    reviews: int
    cost: float
    value: float
    reason: str
    flags: list[str]


class Release(NamedTuple):
    """`priority_value` is what the release of this number holds in plain priority order."""

    number: int
    cost: float
    value: float
    count: int  # type: ignore[assignment]  # it hides tuple's method
    priority_value: float


class Cycle(NamedTuple):
    ids: list[str]
    cost: float
    release: int | None


class Bottleneck(NamedTuple):
    """`waiting` open requirements need it, directly or not. A cycle stands under its first key."""

    id: str
    uri: str
    text: str
    release: int | None
    waiting: int


class Conflict(NamedTuple):
    """The link `link`, and those of its two ends that have a release."""

    source: str
    target: str
    status: Status
    link: str
    planned: list[str]


class Delivery(NamedTuple):
    """The value in the first release and in all of them, and the release in which a unit of
    value arrives on average. There, what is left for later counts as one past the last."""

    first_value: float
    value: float
    mean_release: float
    releases: int


class Comparison(NamedTuple):
    """The same requirements under the same rules, in this plan and in plain priority order."""

    plan: Delivery
    priority_order: Delivery


class Plan(NamedTuple):
    """`placements` has every requirement, by release, with prerequisites first."""

    capacity: float
    placements: list[Placement]
    releases: list[Release]
    cycles: list[Cycle]
    bottlenecks: list[Bottleneck]
    conflicts: list[Conflict]
    comparison: Comparison
    notes: list[str]
