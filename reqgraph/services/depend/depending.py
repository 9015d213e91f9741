"""The shortlist of possible dependencies, each in one direction, with its features."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from reqgraph.ontology.batch import Node
from reqgraph.services.depend.context import Context
from reqgraph.services.depend.cues import FUNCTION, Cue, find_cues, is_umbrella, stems
from reqgraph.services.depend.likeness import Likeness, paired
from reqgraph.services.depend.related import related_cues
from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.learning import Candidates
from reqgraph.services.ranking.pairs import Pairs, band, nearest, ranks
from reqgraph.services.ranking.votes import find_voters
from reqgraph.services.statement import parse
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, normalised, rarity, unit

# These were chosen with benchmarks/dependencies.py.
SHORTLIST = 12
UMBRELLAS = 4
VOTED = 8
CUES = ("names it", "outcome", "uses what it makes", "uses the like", "related features")


class Shortlist(NamedTuple):
    """`cues` has the surest cue for each pair of places, the lower place first."""

    candidates: Candidates
    cues: Mapping[tuple[int, int], Cue]
    umbrellas: Array
    dependants: Array


def shortlist(
    nodes: Sequence[Node],
    likeness: Likeness,
    context: Context,
    labels: Labels,
    asked: Matrix | None = None,
) -> Shortlist:
    """`nodes` are in the order of their documents. The pairs in `asked` are listed as they are."""
    size, everything = len(nodes), np.arange(len(nodes))
    all_cues = list(find_cues(nodes))
    cues: dict[tuple[int, int], Cue] = {}
    for cue in all_cues:
        cues.setdefault((min(cue[:2]), max(cue[:2])), cue)
    for cue in related_cues(context.related, context.members, likeness):
        all_cues.append(cue)
        if (other := cues.setdefault(pair := (min(cue[:2]), max(cue[:2])), cue)) != cue:
            cues[pair] = other._replace(evidence=f"{other.evidence}; {cue.evidence}")
    umbrellas = np.array([is_umbrella(node) for node in nodes])
    close = likeness.nearest(everything, everything, SHORTLIST + 1)
    close.setdiag(0)
    gathering = sparse.csr_array((size, size), dtype=np.float32)
    if umbrellas.any():
        cells = likeness.nearest(everything, everything[umbrellas], UMBRELLAS).tocoo()
        gathering = cells_at(everything[umbrellas][cells.col], cells.row, size)
    dependants, labels = labels.right.sum(axis=0), labels.taught()
    voters = find_voters(_voting(nodes, likeness), labels)
    alike = close + close.T + band(size, 2, 1, itself=False) + context.together
    stated = float(np.mean([bool(parse(node.text("text")).modality) for node in nodes]))
    backward = sparse.tril(labels.right).sum() + 1 >= sparse.triu(labels.right).sum()
    choices = [
        cells_at([c.source for c in cues.values()], [c.target for c in cues.values()], size),
        gathering + sparse.diags_array(umbrellas * 1.0) @ alike,
        nearest(voters.power(2), labels.right, VOTED),
        sparse.tril(alike) if backward else sparse.triu(alike),
    ]
    # Decisions turn the listed pairs, but add none: those would all be links, and teach nonsense.
    listed: Matrix = sum(choices)
    decided = [cells * (listed + listed.T).sign() for cells in (labels.right, labels.wrong)]
    pairs = _directed(0 * listed if asked is None else asked, [*decided, *choices])
    rows, columns = pairs.rows, pairs.columns
    features = _alike(nodes, likeness, pairs, close, umbrellas, 1 - stated**2)
    for name in CUES:
        named = [cue for cue in all_cues if cue.name == name]
        found = cells_at(
            [c.source for c in named], [c.target for c in named], size, [c.strength for c in named]
        )
        features[name] = pairs.take(found.maximum(found.T)).clip(0, 1)
    features["earlier maker"] = (features["uses what it makes"] + features["uses the like"]) * (
        columns < rows
    )
    cued = np.max([features[name] for name in CUES], axis=0) > 0
    features["only alike"] = stated**2 * ~cued * (features["match"] + features["near"])
    features["same condition"] = _same_condition(nodes, rows, columns)
    features |= (
        context.labels(rows, columns)
        | context.structure(rows, columns)
        | context.places(rows, columns)
    )
    features["constant"] = np.ones(len(rows))
    strength = features["match"] ** 2
    traits = sparse.csr_array((size, 0), dtype=np.float32)
    return Shortlist(
        Candidates(pairs, features, strength, None, 1, voters, traits),
        cues,
        umbrellas,
        dependants,
    )


def cells_at(
    rows: Collection[int] | Array,
    columns: Collection[int] | Array,
    size: int,
    values: Collection[float] | None = None,
) -> Matrix:
    filled = np.ones(len(rows)) if values is None else values
    places = np.array([rows, columns], np.int32).reshape(2, -1)
    return sparse.csr_array((np.array(filled, np.float32), tuple(places)), shape=(size, size))


def _directed(asked: Matrix, choices: Sequence[Matrix]) -> Pairs:
    """Each further pair once, in the direction of the first choice that has it."""
    chosen = asked.sign()
    for choice in choices:
        cells = sparse.csr_array(sparse.triu(choice, 1) + sparse.tril(choice, -1)).sign()
        cells = cells - sparse.triu(cells * cells.T)
        chosen = sparse.csr_array(chosen + cells - cells * (chosen + chosen.T).sign())
    chosen.eliminate_zeros()
    return Pairs.of(chosen)


def _voting(nodes: Sequence[Node], likeness: Likeness) -> Matrix:
    """Requirements have like prerequisites if they have like words, one role, or stand together."""
    roles = [stems(parse(node.text("text")).beneficiary) for node in nodes]
    counts = Vocabulary(roles).counts(roles)
    near, documents = band(len(nodes), 8, 0.8, itself=True).tocoo(), _documents(nodes)
    near.data *= documents[near.row] == documents[near.col]
    places = normalised(near.tocsr())
    parts = likeness.words * 0.7, unit(counts, rarity(counts)) * 0.5, places * 0.65
    return normalised(sparse.hstack(parts, format="csr"))


def _documents(nodes: Sequence[Node]) -> Array:
    return np.unique([f"{node.source} {node.part}" for node in nodes], return_inverse=True)[1]


def _alike(
    nodes: Sequence[Node],
    likeness: Likeness,
    pairs: Pairs,
    close: Matrix,
    umbrellas: Array,
    tracker: float,
) -> dict[str, Array]:
    """`tracker` is 1 where no item is a statement such as "shall", and 0 where all are."""
    rows, columns = pairs.rows, pairs.columns
    words, meaning = likeness.cosines(rows, columns)
    match = (words + meaning) / 2
    places = ranks(np.concatenate([rows, columns]), np.tile(match, 2)).reshape(2, -1)
    near = np.exp(-np.log1p(abs(rows - columns)) / 3)
    sources = _documents(nodes)
    near *= sources[rows] == sources[columns]
    gathers = umbrellas[rows] | umbrellas[columns]
    items = np.where(umbrellas[rows], columns, rows)
    # How strongly the items that are like this one, and near it, match the same umbrella.
    strong = Pairs(items, rows + columns - items, pairs.shape)
    peers = close.tocoo()
    peers.data = peers.data * np.exp(-np.log1p(abs(peers.row - peers.col)) / 3)
    backing = paired(
        peers.tocsr(), strong.matrix(gathers * match**2).T.tocsr(), items, strong.columns
    )
    tracked = {
        "rank": ((1 + places) ** -0.5).mean(axis=0),
        "near": near,
        "umbrella": gathers * 1.0,
        "umbrella's rank": gathers / (1 + ranks(np.where(gathers, items, -1), match)),
        "umbrella near": gathers * near,
        "umbrella's backing": gathers * np.sqrt(backing) * 3,
    }
    features = {f"{name}, in a tracker": value * tracker for name, value in tracked.items()}
    twins = np.clip(words - 0.5, 0, 1)
    return features | {
        "match": match,
        "near": near,
        "twins": twins,
        "in a tracker": 0 * near + tracker,
    }


def _same_condition(nodes: Sequence[Node], rows: Array, columns: Array) -> Array:
    words = [
        [
            stem
            for c in parse(node.text("text")).conditions
            for stem in stems(c.text)
            if stem not in FUNCTION
        ]
        for node in nodes
    ]
    counts = Vocabulary(words).counts(words)
    conditions = unit(counts, rarity(counts))
    return paired(conditions, conditions, rows, columns) ** 2
