"""A knowledge graph of requirements and code. `Project` is the way in."""

from typing import TYPE_CHECKING

from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph.project.project import Project

__all__ = ["Project", "ReqgraphError"]


def __getattr__(name: str) -> object:
    """`Project` loads on first use, so that `reqgraph --help` does not wait for it."""
    if name != "Project":
        raise AttributeError(f"module 'reqgraph' has no attribute {name!r}")
    from reqgraph.project.project import Project

    return Project
