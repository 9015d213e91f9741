"""Groups of sentences that say the same, by average linkage."""

import numpy as np
from scipy import sparse

from reqgraph.services.text.threads import calm_blas
from reqgraph.services.text.vectors import Array, Matrix

# Chosen on CLAP's clusters and the demo's planted needs together.
ALIKE = 0.28
MERGED = 0.55  # the same for the directions of groups, in which their members' noise has cancelled
WORDS = 0.25  # the share of similarity that comes from words, and not from the encoder
PART = 1_500  # sentences that are compared all with all


@calm_blas()
def cluster(vectors: Array, words: Matrix) -> list[Array]:
    """Each group's places, the most typical first."""
    vectors = vectors * (1 - WORDS) ** 0.5
    words = words * WORDS**0.5
    groups = _groups(vectors, words, ALIKE)
    means, shares = _means(groups, vectors, words)
    lengths = np.sqrt((means**2).sum(axis=1) + shares.power(2).sum(axis=1))[:, None] + 1e-9
    merged = _groups(means / lengths, sparse.csr_array(shares / lengths), MERGED)
    groups = [np.concatenate([groups[at] for at in group]) for group in merged]
    return [group[np.argsort(-_typical(vectors, words, group), kind="stable")] for group in groups]


def _groups(vectors: Array, words: Matrix, alike: float) -> list[Array]:
    """Many sentences are grouped in parts. The groups' means are then grouped in turn, since the
    product of two means is the average similarity of their members."""
    parts = _parts(vectors, np.arange(len(vectors)))
    groups = [part[group] for part in parts for group in _linked(vectors[part], words[part], alike)]
    several = [group for group in groups if len(group) > 1]
    if len(parts) == 1 or not several:
        return groups
    merged = _groups(*_means(several, vectors, words), alike)
    joined = [np.concatenate([several[at] for at in group]) for group in merged]
    return joined + [group for group in groups if len(group) == 1]


def _means(groups: list[Array], vectors: Array, words: Matrix) -> tuple[Array, Matrix]:
    sizes = np.array(list(map(len, groups)))
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    means = sparse.csr_array(
        (shares, np.concatenate(groups), [0, *sizes.cumsum()]), (len(groups), len(vectors))
    )
    return means @ vectors, means @ words


def _parts(vectors: Array, places: Array) -> list[Array]:
    """Halves, across the direction in which the sentences differ most."""
    if len(places) <= PART:
        return [places]
    centred = vectors[places] - vectors[places].mean(axis=0)
    direction = centred[0]
    for _ in range(8):
        direction = centred.T @ (centred @ direction)
        direction /= np.linalg.norm(direction) + 1e-9
    halves = np.array_split(places[np.argsort(centred @ direction, kind="stable")], 2)
    return [part for half in halves for part in _parts(vectors, half)]


def _linked(vectors: Array, words: Matrix, alike: float) -> list[Array]:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if len(vectors) < 2:
        return [np.arange(len(vectors))] * len(vectors)
    distances = (1 - vectors @ vectors.T - (words @ words.T).toarray()).clip(0)
    labels = fcluster(
        linkage(squareform(distances, checks=False), "average"), 1 - alike, "distance"
    )
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _typical(vectors: Array, words: Matrix, group: Array) -> Array:
    if len(group) < 3:
        return np.zeros(len(group))
    rows = words[group]
    closeness: Array = vectors[group] @ vectors[group].sum(axis=0) + rows @ rows.sum(axis=0)
    return closeness
