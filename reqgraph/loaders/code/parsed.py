"""What one source file yields by itself, in a form that a cache or a pipe can carry."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reqgraph.ontology.batch import Mention, Node, Problem

MEGABYTES = 2


class Parsed(NamedTuple):
    """A file that is refused has only a problem.

    The last two fields are JSON, which is opened only if links must be found again: `surface` is
    all that other files' links can depend on, and `references` what this file's units name.
    """

    problems: Sequence[Problem]
    nodes: Sequence[Node] = ()
    mentions: Sequence[Mention] = ()
    manifest: str = ""
    surface: str = ""
    references: str = ""


def unpacked(value: Sequence[Any]) -> Parsed:
    problems, nodes, mentions, *texts = value
    return Parsed(
        list(map(Problem._make, problems)),
        list(map(Node._make, nodes)),
        list(map(Mention._make, mentions)),
        *texts,
    )
