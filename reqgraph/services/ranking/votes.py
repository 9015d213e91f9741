"""What the decided rows say about the other rows' pairs."""

import numpy as np
from scipy import sparse

from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.logistic import cut, shift_to, sigmoid
from reqgraph.services.ranking.pairs import Pairs, nearest
from reqgraph.services.text.vectors import Array, Matrix, normalised

TELLING_VOTE = 0.2  # the similarity from which a decided row is worth naming
VOTERS = 20  # the decided rows that vote on a row's pairs; more changed nothing


def find_voters(vectors: Matrix, labels: Labels) -> Matrix:
    """For each row, its similarity to the nearest other rows that have a label."""
    taught = labels.taught()
    decided = np.flatnonzero((taught.right + taught.wrong).sum(axis=1))
    return _nearest_rows(vectors, vectors, decided)


def best_voter(
    voters: Matrix, labels: Labels, row: int, column: int, least: float = TELLING_VOTE
) -> int | None:
    """The most similar row that is linked to the column, to name as evidence."""
    cells, right = slice(*voters.indptr[row : row + 2]), labels.right
    for similarity, voter in sorted(
        zip(voters.data[cells], voters.indices[cells], strict=True), reverse=True
    ):
        if similarity >= least and column in right.indices[slice(*right.indptr[voter : voter + 2])]:
            return int(voter)
    return None


def decision_signals(
    pairs: Pairs, strength: Array, voters: Matrix, labels: Labels, prior: Array
) -> tuple[dict[str, Array], Array]:
    """Signals for each pair, and its weight as an example.

    Voters are rows with similar words; peers are rows whose links are this row's strong matches.
    Neither includes the row itself, so a decided row can be trained on. The small constants are
    pseudo-counts, which keep a ratio near 1 until there is evidence.
    """
    labels = labels.taught()
    right, trust = pairs.take(labels.right), pairs.take(labels.right + labels.wrong)
    judged = trust > 0
    complete = _completeness(pairs, labels, sigmoid(prior), judged)
    weights = np.where(labels.volunteered[pairs.rows], complete[pairs.rows], judged)
    weights *= np.where(judged, trust, 1)
    assumed = weights @ sigmoid(prior)
    found = weights @ np.sign(right)
    logits = prior + shift_to(prior, weights, assumed * (found + 5) / (assumed + 5))
    expected = np.where(judged, trust, weights) * sigmoid(logits)

    linked_rows = np.flatnonzero(labels.right.sum(axis=1))
    peers = _nearest_rows(normalised(pairs.matrix(strength)), normalised(labels.right), linked_rows)
    (linked, foreseen), (peers_linked, peers_foreseen) = (
        [pairs.product(rows.power(2), cells) for cells in (labels.right, pairs.matrix(expected))]
        for rows in (voters, peers)
    )
    say = (labels.right + labels.wrong).max(axis=1).toarray().ravel()  # less for a model's rows
    votes = (voters.power(2) * say).sum(axis=1)[pairs.rows]
    column_right = labels.right.sum(axis=0)[pairs.columns] - right
    column_expected = np.bincount(pairs.columns, expected, pairs.shape[1])[pairs.columns] - expected
    signals = {
        "prior": logits,
        "voters' share": linked / (votes + 0.05),
        "voters' surplus": (linked - foreseen) / (votes + 0.1),
        "peers' surplus": np.log((peers_linked + 0.03) / (peers_foreseen + 0.03)),
        "column's surplus": np.log((column_right + 0.3) / (column_expected + 0.3)),
        "constant": np.ones(len(logits)),
    }
    return signals, weights


def _nearest_rows(left: Matrix, right: Matrix, among: Array) -> Matrix:
    """Each row's nearest rows of `right` out of `among`, other than itself."""
    found = nearest(left, right[among].T, VOTERS + 1).tocoo()
    other = found.row != among[found.col]
    cells = (found.data[other], (found.row[other], among[found.col[other]]))
    return sparse.csr_array(cells, shape=(left.shape[0], right.shape[0]))


def _completeness(pairs: Pairs, labels: Labels, chances: Array, judged: Array) -> Array:
    """How far a row's silence on a pair means no: by the decided share of its likely pairs.

    It counts only in volunteered rows: who answers proposals says nothing of other pairs.
    """
    open_pairs = np.bincount(pairs.rows, (chances >= cut(chances)) & ~judged, pairs.shape[0])
    decided = (labels.right + labels.wrong).sum(axis=1)
    share: Array = decided / np.maximum(decided + open_pairs, 1)
    return share**2
