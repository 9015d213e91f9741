"""The service `refine`: which higher-level requirement each lower one refines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from reqgraph.kg.keys import renamed
from reqgraph.kg.links import FACTS, Link
from reqgraph.kg.store import Graph, higher_sources, requirements_of, schema_of
from reqgraph.ontology.batch import Batch, Claim, Node
from reqgraph.progress import Progress
from reqgraph.services.depend.cues import mentions
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.depend.refining import candidates
from reqgraph.services.ranking.labels import Pair, read_labels
from reqgraph.services.ranking.learning import load_model, rank
from reqgraph.services.ranking.model_labels import model_labels, model_remarks
from reqgraph.services.ranking.votes import best_voter
from reqgraph.services.service import Options

WEIGHTS = Path(__file__).with_name("refine.json")
TELLING_LINKS = 3  # from one document to another, which show that it refines the other
SURE = 0.8  # by judgement: about what `depend` gives a key that is named
COPY = 0.95  # a cosine of words that leaves room for one small change


def propose(graph: Graph, options: Options, progress: Progress) -> Batch:
    schema = schema_of(graph)
    nodes = requirements_of(graph)
    links = graph.links(relations=schema.below("refines"), statuses=[*FACTS, "rejected"])
    batch = Batch()
    if not (levels := list(find_levels(graph, nodes, links))):
        batch.notes.append("refine needs two levels: `reqgraph import LOWER --refines SOURCE`.")
    for done, (low, high) in enumerate(levels):
        progress("Ranking refinements", done, len(levels))
        likeness = Likeness([*low, *high], options, progress)
        named, said = renamed([*low, *high]), model_labels(graph, "refine")
        claims = [
            *_claims(likeness, named[: len(low)], named[len(low) :], links, said),
            *_named(low, high),
        ]
        claims.sort(key=lambda claim: claim.score or 0)
        batch.links += {(claim.source, claim.target): claim for claim in claims}.values()
        batch.notes = likeness.notes
        progress("Ranking refinements", done + 1, len(levels))
    return batch


def find_levels(
    graph: Graph, nodes: Sequence[Node], links: Sequence[Link]
) -> Iterator[tuple[list[Node], list[Node]]]:
    """Lower and higher requirements, where a source says so or documents are linked so."""
    above = higher_sources(graph)
    documents: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in nodes:
        documents[node.source, node.part].append(node)
    places = {node.uri: (node.source, node.part) for node in nodes}
    stated = Counter(
        (places[link.source], places[link.target])
        for link in links
        if link.status in FACTS and link.source in places and link.target in places
    )
    lower: dict[tuple[tuple[str, str], ...], list[Node]] = defaultdict(list)
    for document in documents:
        higher = tuple(
            other
            for other in documents
            if other != document
            and (other[0] == above.get(document[0]) or stated[document, other] >= TELLING_LINKS)
        )
        lower[higher] += documents[document]
    for higher, low in lower.items():
        if higher:
            yield low, [node for document in higher for node in documents[document]]


def _named(low: Sequence[Node], high: Sequence[Node]) -> Iterator[Claim]:
    nodes = [*low, *high]
    for cue in mentions(nodes):
        lower, higher = sorted(cue[:2])
        if lower < len(low) <= higher:
            yield Claim(nodes[lower].uri, "refines", nodes[higher].uri, cue.evidence, SURE)


def _claims(
    likeness: Likeness,
    low: Sequence[Node],
    high: Sequence[Node],
    links: Sequence[Link],
    said: Mapping[Pair, bool],
) -> Iterator[Claim]:
    rows, columns = ({node.uri: at for at, node in enumerate(side)} for side in (low, high))
    labels = read_labels(links, rows, columns, (len(low), len(high))).told(said, rows, columns)
    found = candidates(likeness, np.arange(len(low)), len(low) + np.arange(len(high)), labels)
    if not len(found.pairs.rows):
        return
    ranking = rank(found, labels, load_model(WEIGHTS))
    best = found.features["share of the lower's best"] > 0.999
    # The weights know few copies, and in a short document rank them below looser matches.
    copied = best & (found.features["words"] >= COPY)
    chances = np.maximum(ranking.chances, SURE * copied)
    for at in np.flatnonzero(ranking.proposed | copied):
        row, column = int(found.pairs.rows[at]), int(found.pairs.columns[at])
        reasons = [likeness.shared(row, len(low) + column) or "their wording is close in meaning"]
        if best[at]:
            reasons.append(f"no other higher requirement is closer to {low[row].id}")
        if (voter := best_voter(found.voters, labels, row, column)) is not None:
            reasons.append(f"the similar {low[voter].id} refines it")
        reasons += model_remarks(labels, row, column, high[column].id)
        score = min(round(float(chances[at]), 3), 0.999)
        yield Claim(low[row].uri, "refines", high[column].uri, "; ".join(reasons), score)
