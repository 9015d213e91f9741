"""Release plans, under the team's settings."""

from pathlib import Path
from typing import Any

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Store
from reqgraph.project.bulk import bulk
from reqgraph.services.plan.backlog import Settings
from reqgraph.services.plan.planner import plan_of
from reqgraph.services.plan.records import Plan
from reqgraph.settings import FILE_NAME, read_settings

__all__ = ["Plan", "plan"]

LISTS = ("priorities", "done")


@bulk()
def plan(
    store: Store,
    folder: Path,
    capacity: float,
    *,
    estimate: str | None = None,
    numbers: str | None = None,
    **options: Any,
) -> Plan:
    """`estimate` and `numbers` outrank the settings. The other options are those of `plan_of`."""
    path = folder / FILE_NAME
    given = read_settings(path, "plan", Settings()._asdict() | {name: [] for name in LISTS})
    for name in LISTS:
        if not all(isinstance(word, str) and word.strip() for word in given[name]):
            raise ReqgraphError(f"{path}: [plan] {name} must be a list of texts in quotes.")
    if given["review_weight"] > 100:
        raise ReqgraphError(f"{path}: [plan] review_weight must be 100 at most.")
    given |= {"estimate": estimate or given["estimate"], "numbers": numbers or given["numbers"]}
    return store.survey(lambda graph: plan_of(graph, capacity, Settings(**given), **options))
