"""The service: reviews are read, matched to requirements, and the rest grouped into candidates."""

from collections import Counter
from collections.abc import Sequence

import orjson

from reqgraph.kg.decisions import verdicts
from reqgraph.kg.store import Graph, schema_of
from reqgraph.ontology.batch import Batch, Claim, Node, Value, digest, file_order, node_uri
from reqgraph.progress import Progress
from reqgraph.services.cache import Cache
from reqgraph.services.reviews.demand import Timeline
from reqgraph.services.reviews.needs import Need, find_needs, same_need
from reqgraph.services.reviews.reading import read_reviews
from reqgraph.services.service import Options
from reqgraph.services.text.encoder import Encoder

MOST = 25  # candidates at a time; deciding on some brings up the next
FEW = 8  # up to this many, the list is filled with clear wishes that one review alone has


def mine(graph: Graph, options: Options, progress: Progress) -> Batch:
    reviews = sorted(graph.nodes(kinds=["Review"]), key=lambda n: (n.text("date"), file_order(n)))
    encoder = Encoder(options.cache, progress)
    batch = Batch()
    read = read_reviews(graph, reviews, batch, encoder, options)
    requirements = graph.nodes(kinds=schema_of(graph).kinds("Requirement"))
    progress("Grouping reviews", 0, 1)
    needs, covered = find_needs(read, requirements, encoder, Cache(options.cache))
    earlier = graph.nodes(kinds=["ProposedRequirement"], retired=None)
    decided = verdicts(graph, [node.id for node in earlier])
    approved = {
        node.id: node.uri for node in requirements if node.part == "needs" and not node.source
    }
    ours = [node for node in earlier if node.part == "reviews" or node.id in decided]
    known, timeline = same_need(needs, ours, decided.keys(), encoder), Timeline(reviews)
    links = {(requirements[at].uri, review): why for (at, review), why in covered.items()}
    used, offered, left = {node.id for node in earlier}, 0, 0
    extracted = [
        n for n in earlier if n.part != "reviews" and not n.retired and n.id not in decided
    ]
    waiting = same_need(needs, extracted, {node.id for node in extracted}, encoder)
    for need, key, other in zip(needs, known, waiting, strict=True):
        if other and not key:  # a language model's candidate for it is pending
            continue
        if key in decided:
            if key in approved:
                links |= {(approved[key], review): why for review, why in need.reviews.items()}
        elif offered < (MOST if len(need.reviews) > 1 else FEW * need.clear):
            offered += 1
            key = key or new_key(need.quotes[0], used)
            batch.nodes.append(node := candidate(key, need, reviews, timeline))
            links |= {(node.uri, review): why for review, why in need.reviews.items()}
        else:
            left += len(need.reviews) > 1
    batch.links += [
        Claim(uri, "derivedFrom", reviews[review].uri, evidence, round(score, 2))
        for (uri, review), (score, evidence) in links.items()
    ]
    counts = Counter(read.counts)
    batch.notes += [
        f"Reviews: {len(reviews):,}. With a report or a wish: {counts['']:,}; "
        f"without: {counts['noise']:,}; copies: {counts['duplicate']:,}; "
        f"not in English: {counts['language']:,}.",
        f"Candidate requirements: {offered:,}{f', and {left:,} smaller ones wait' * bool(left)}. "
        "See `reqgraph list needs` and `reqgraph list changes`.",
    ]
    progress("Grouping reviews", 1, 1)
    return batch


def new_key(seed: str, used: set[str]) -> str:
    while (key := f"N-{digest(seed)[:6]}") in used:
        seed += "+"
    used.add(key)
    return key


def candidate(key: str, need: Need, reviews: Sequence[Node], timeline: Timeline) -> Node:
    members = [reviews[at] for at in sorted(need.reviews)]
    demand = timeline.demand(members)
    values: dict[str, object] = {
        "text": need.text,
        "kind": need.intent,
        **demand._asdict(),
        "features": need.features,
        "quotes": need.quotes,
        "members": {review.uri: review.digest for review in members},
    }
    properties: dict[str, Value] = {
        name: value if isinstance(value, Value) else orjson.dumps(value).decode()
        for name, value in values.items()
        if value is not None
    }
    uri = node_uri("", "candidate", key)
    return Node(
        uri, "ProposedRequirement", key, "", "reviews", digest(need.text), False, properties
    )
