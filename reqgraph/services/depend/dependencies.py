"""The service `depend`: typed, directed dependencies between requirements."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from reqgraph.kg.keys import renamed, told_apart
from reqgraph.kg.links import FACTS
from reqgraph.kg.store import Graph, higher_sources, requirements_of, schema_of
from reqgraph.ontology.batch import Batch, Claim, Node, file_order
from reqgraph.progress import Progress, silent
from reqgraph.services.depend.context import Context
from reqgraph.services.depend.depending import Shortlist, cells_at, shortlist
from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.ranking.labels import Labels, read_labels
from reqgraph.services.ranking.learning import load_model, rank
from reqgraph.services.ranking.model_labels import model_labels, model_remarks
from reqgraph.services.ranking.pairs import Pairs
from reqgraph.services.ranking.votes import best_voter
from reqgraph.services.service import Options
from reqgraph.services.text.vectors import Array

WEIGHTS = Path(__file__).with_name("depend.json")
# With no cue the direction is a guess, and a link the wrong way round is not approved.
RIGHT_WAY = 0.6
# Alike items of a tracker are often one piece of work, but alike statements of a specification are
# mostly siblings. Those are proposed only from this score, which takes the project's own links.
TAUGHT = 0.3
REMARKS = {
    "same review": "one review asks for both",
    "path similarity": "they refer to closely related features",
    "same parent": "they have the same parent",
}


def propose(graph: Graph, options: Options, progress: Progress) -> Batch:
    schema = schema_of(graph)
    nodes = requirements_of(graph)
    if len(nodes) < 2:
        return Batch()
    places = {node.uri: at for at, node in enumerate(nodes)}
    kinds = schema.below("dependsOn")
    links = [
        link
        for link in graph.links(relations=[*schema.below("requirementRelation"), "isPartOf"])
        if link.source in places and link.target in places
    ]
    decided = [link for link in links if link.relation in kinds and link.status != "proposed"]
    labels = read_labels(decided, places, places, (len(nodes), len(nodes)))
    labels = labels.told(model_labels(graph, "depend"), places, places)
    likeness = Likeness(nodes, options, progress)
    progress("Ranking dependencies", 0, 2)
    found = shortlist(nodes, likeness, Context(graph, nodes), labels)
    progress("Ranking dependencies", 1, 2)
    pairs, batch = found.candidates.pairs, Batch(notes=likeness.notes)
    ranking = rank(found.candidates, labels, load_model(WEIGHTS))
    # A pair that is linked, refused or proposed in another way needs no dependency beside that.
    settled = {
        frozenset((link.source, link.target))
        for link in links
        if link.status in FACTS
        or (link.relation in kinds if link.status == "rejected" else link.service != "depend")
    }
    above, keys = higher_sources(graph), told_apart(nodes)
    relations = {(k.source, k.target): k.relation for k in decided if k.status in FACTS}
    for at in np.flatnonzero(ranking.proposed).tolist():
        start, end = nodes[pairs.rows[at]], nodes[pairs.columns[at]]
        levels = above.get(start.source) == end.source or above.get(end.source) == start.source
        if frozenset((start.uri, end.uri)) not in settled and not (
            levels and start.source and end.source
        ):
            relation, reasons, sure = _explain(found, at, nodes, keys, likeness, labels, relations)
            score = min(round(float(ranking.chances[at]) * (1 if sure else RIGHT_WAY), 3), 0.999)
            if reasons and (sure or _more_than_alike(found, at) or score >= TAUGHT):
                batch.links.append(Claim(start.uri, relation, end.uri, "; ".join(reasons), score))
    progress("Ranking dependencies", 2, 2)
    return batch


def pair_chances(
    graph: Graph | None,
    options: Options,
    nodes: Sequence[Node],
    train_rows: Array,
    train_columns: Array,
    train_linked: Array,
    rows: Array,
    columns: Array,
) -> Array:
    """For comparing methods: each pair's chance, having learnt from the training pairs alone."""
    size, linked = len(nodes), np.asarray(train_linked, bool)
    order = np.array(sorted(range(size), key=lambda at: file_order(nodes[at])[:3]))
    moved, nodes = np.argsort(order), [nodes[at] for at in order]
    right, wrong = (
        cells_at(moved[train_rows[chosen]], moved[train_columns[chosen]], size).sign()
        for chosen in (linked, ~linked)
    )
    labels = Labels(right, wrong - wrong * right, np.zeros(size, bool))
    asked = cells_at(moved[rows], moved[columns], size) + right + wrong
    found = shortlist(nodes, Likeness(nodes, options, silent), Context(graph, nodes), labels, asked)
    chances = rank(found.candidates, labels, load_model(WEIGHTS)).chances
    return Pairs(moved[rows], moved[columns], (size, size)).take(
        found.candidates.pairs.matrix(chances)
    )


def _explain(
    found: Shortlist,
    at: int,
    nodes: Sequence[Node],
    keys: Mapping[str, str],
    likeness: Likeness,
    labels: Labels,
    relations: Mapping[tuple[str, str], str],
) -> tuple[str, list[str], bool]:
    """The relation, its evidence, and whether anything tells its direction."""
    candidates = found.candidates
    row, column = int(candidates.pairs.rows[at]), int(candidates.pairs.columns[at])
    start, end = (node.id for node in renamed([nodes[row], nodes[column]]))
    kinds, reasons = [], []
    if cue := found.cues.get((min(row, column), max(row, column))):
        kinds.append(cue.relation)
        reasons.append(cue.evidence)
    if (voter := best_voter(candidates.voters, labels, row, column, 0)) is not None:
        kinds.append(relations[nodes[voter].uri, nodes[column].uri])
        count = int(found.dependants[column])
        others = f", as do {count - 1:,} others" * (count > 2)
        alike = f"{keys[nodes[voter].uri]}, which is like or near {start},"
        reasons.append(f"{alike} {kinds[-1]} {end}{others}")
    if found.umbrellas[row]:
        kinds.append("requires")
        reasons.append(f"{start} gathers other work")
    if not cue:
        reasons += filter(None, [likeness.shared(row, column)])
        reasons += ["they have a condition in common"] * bool(
            candidates.features["same condition"][at] > 0.5
        )
    reasons += [remark for name, remark in REMARKS.items() if candidates.features[name][at] >= 0.5]
    reasons += model_remarks(labels, row, column, end)
    if (
        reasons
        and abs(row - column) < 3
        and file_order(nodes[row])[:2] == file_order(nodes[column])[:2]
    ):
        reasons.append("they are neighbours in the document")
    return next(iter(kinds), "dependsOn"), reasons, bool(kinds)


def _more_than_alike(found: Shortlist, at: int) -> bool:
    names = ("in a tracker", "same review", "path similarity")
    return any(found.candidates.features[name][at] >= 0.5 for name in names)
