"""When an import needs the user's word."""

from collections.abc import Collection, Set
from shlex import quote

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch

SHARED = {"Section", "App"}  # unrelated documents have an Introduction, and review files an app


def check_not_renamed(graph: Graph, source: str, batch: Batch, vanished: Collection[str]) -> None:
    """A new source with most of another's keys may be that source under a new name.

    So may a link table with most of the links of a source whose file has `vanished`.
    """
    kinds = {node.kind for node in batch.nodes} - SHARED
    keys = {node.id for node in batch.nodes if node.kind in kinds}
    alike = graph.nodes(ids=keys, kinds=kinds, retired=None, brief=True)
    for other in sorted({node.source for node in alike}):
        nodes = graph.nodes(sources=[other], retired=None, brief=True)
        theirs = {node.id for node in nodes if node.kind not in SHARED}
        _ask_if_most(source, keys, other, theirs, "keys")
    for listed in graph.nodes(kinds=["MentionList"], ids=() if keys else vanished):
        stated = {tuple(mention[:3]) for mention in orjson.loads(listed.text("mentions"))}
        _ask_if_most(
            source, {mention[:3] for mention in batch.mentions}, listed.id, stated, "links"
        )


def _ask_if_most(
    source: str, ours: Set[object], other: str, theirs: Set[object], what: str
) -> None:
    if 2 * len(ours & theirs) > min(len(ours), len(theirs)):
        raise ReqgraphError(
            f"{source} shares {len(ours & theirs)} of its {len(ours)} {what} with {other}. "
            f"If it is a new version of that, add --source {quote(other)}. "
            f"To keep both, add --source {quote(source)}."
        )


def check_not_gutted(source: str, leaving: int, present: int, what: str) -> None:
    if 2 * leaving > present:
        raise ReqgraphError(
            f"This import would retire {leaving} of the {present} {what} of {source}. "
            "If that is meant, add --replace; their decisions are kept."
        )
