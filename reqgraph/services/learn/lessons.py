"""What a project gives the loop to start from: labels, and the validation set among them."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, requirements_of, schema_of
from reqgraph.ontology.batch import Node, digest, node_uri
from reqgraph.progress import Progress
from reqgraph.services.learn.loop import Known, Learner
from reqgraph.services.ranking.labels import Pair
from reqgraph.services.ranking.model_labels import RELATIONS, current_labels, model_labels
from reqgraph.services.service import Options

LEARNERS = {
    ("depend", "rank"): "rankers:depend",
    ("refine", "rank"): "rankers:refine",
    ("depend", "bert"): "bert:depend",
}
FEWEST, MOST = 5, 500  # validation pairs with each answer
TO_TRAIN = {"rank": 5, "bert": 10}  # links that must be left beside them


class Lesson(NamedTuple):
    """`drawn` is the validation set as a node, if it is new. `closed` pairs need no question."""

    nodes: Mapping[str, Node]
    learner: Learner
    known: Known
    validation: Mapping[Pair, bool]
    drawn: Node | None
    closed: set[Pair]


def read_lesson(
    graph: Graph,
    service: str,
    method: str,
    labeller: str,
    options: Options,
    progress: Progress,
    *,
    judged: bool,
) -> Lesson:
    schema = schema_of(graph)
    ordered = requirements_of(graph)
    nodes, kinds = {node.uri: node for node in ordered}, schema.below(RELATIONS[service])
    relations = [*schema.below("requirementRelation"), "isPartOf"]
    links = {
        link.id: link
        for link in graph.links(relations=relations, statuses=[*FACTS, "rejected"])
        if link.source in nodes and link.target in nodes
    }.values()
    own = sorted((k for k in links if k.relation in kinds), key=lambda k: k.status in FACTS)
    people = {(k.source, k.target): k.status in FACTS for k in own}
    validation, drawn = _validation(graph, service, method, people) if judged else ({}, None)
    hidden = {*validation, *(pair[::-1] for pair in validation)}
    known = Known(
        {pair: linked for pair, linked in people.items() if pair not in hidden},
        model_labels(graph, service),
        [(k.source, k.target) for k in own if k.status in FACTS and not k.service],
        validation.keys(),
    )
    closed = {(k.source, k.target) for k in links if k.status in FACTS} | {
        pair for pair, label in current_labels(graph, service) if label.text("labeller") == labeller
    }
    make = resolve_name(f"reqgraph.services.learn.{LEARNERS[service, method]}")
    return Lesson(nodes, make(graph, ordered, options, progress), known, validation, drawn, closed)


def _validation(
    graph: Graph, service: str, method: str, people: Mapping[Pair, bool]
) -> tuple[dict[Pair, bool], Node | None]:
    """The stored set, unless so many of its decisions were undone that it must be drawn anew."""
    uri = node_uri("", "validation", service)
    stored = [(a, b) for n in graph.nodes(uris=[uri]) for a, b in orjson.loads(n.text("pairs"))]
    kept = {pair: people[pair] for pair in stored if pair in people}
    intact = FEWEST <= sum(kept.values()) <= len(kept) - FEWEST
    mixed = sorted(people, key=lambda pair: digest(" ".join(pair)))
    yes, no = ([pair for pair in mixed if people[pair] == side] for side in (True, False))
    needed = (sum(kept.values()) if intact else FEWEST) + TO_TRAIN[method]
    if len(yes) < needed or len(no) < 2 * FEWEST:
        raise ReqgraphError(
            f"Rounds are judged on people's labels, and that takes {needed} {RELATIONS[service]} "
            f"links and {2 * FEWEST} rejections; there are {len(yes)} and {len(no)}. "
            f"`reqgraph learn --service {service} --collect` asks you for more. Decisions in "
            "`reqgraph queue`, imported links and `reqgraph link` count too."
        )
    if intact:
        return kept, None
    held = [pair for side in (yes, no) for pair in side[: min(max(len(side) // 3, FEWEST), MOST)]]
    node = Node(uri, "ValidationSet", service, properties={"pairs": orjson.dumps(held).decode()})
    return {pair: people[pair] for pair in held}, node
