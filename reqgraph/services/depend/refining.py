"""The shortlist of higher requirements for each lower one, and what speaks for each pair."""

import numpy as np
from scipy import sparse

from reqgraph.services.depend.likeness import Likeness
from reqgraph.services.ranking.labels import Labels
from reqgraph.services.ranking.learning import Candidates
from reqgraph.services.ranking.pairs import Pairs, band, nearest, ranks
from reqgraph.services.ranking.votes import find_voters
from reqgraph.services.text.vectors import Array, Matrix

# These were chosen with benchmarks/dependencies.py.
SHORTLIST = 20
VOTED = 10
SAMPLE = 200  # higher requirements that show what a lower one's usual match is
# The weights know no shorter higher document. Among three, no match could stand out from the rest,
# so the missing ones count as unrelated.
FEWEST = 25
SHARPNESS, SHARPER = 15, 20  # turns a row's matches into shares
CLEAR_MATCH = 0.3  # with a typical best match below this, the two may not belong together at all


def candidates(likeness: Likeness, low: Array, high: Array, labels: Labels) -> Candidates:
    """`low` and `high` are places in `likeness`, in the order of their documents."""
    voters = find_voters(likeness.words[low], labels)
    close = likeness.nearest(low, high, SHORTLIST)
    pairs = Pairs.of(close + nearest(voters.power(2), labels.taught().right, VOTED))
    rows, columns = low[pairs.rows], high[pairs.columns]
    words, meaning = likeness.cosines(rows, columns)
    match = (words + meaning) / 2
    row_best, column_best = pairs.row_best(match), pairs.column_best(match)
    usual = likeness.nearest(low, high[:: len(high) // SAMPLE + 1], SAMPLE).toarray()
    mean = usual.mean(axis=1)[pairs.rows]
    filled = np.pad(usual, [(0, 0), (0, max(FEWEST - len(high), 0))])
    rest, spread = filled.mean(axis=1)[pairs.rows], filled.std(axis=1)[pairs.rows]
    unlisted = (len(high) - np.bincount(pairs.rows))[pairs.rows]
    shares = _shares(pairs, np.exp(SHARPNESS * match), unlisted * np.exp(SHARPNESS * mean))
    siblings = likeness.nearest(low, low, 6)
    siblings.setdiag(0)
    features = {
        "words": words,
        "meaning": meaning,
        "share of the lower's best": match / (row_best[pairs.rows] + 1e-9),
        "share of the higher's best": match / (column_best[pairs.columns] + 1e-9),
        "rank for the higher": (1 + ranks(pairs.columns, match)) ** -0.5,
        "above the rest": (match - rest) / (spread + 0.01) / 5,
        "balanced share": _balanced(pairs, match, mean, unlisted) ** 0.5,
        "siblings' share": np.sqrt(
            pairs.product(siblings, pairs.matrix(shares)) / (siblings.sum(axis=1)[pairs.rows] + 0.3)
        ),
        **_order(pairs, shares),
        "constant": np.ones(len(match)),
    }
    belief = min(float(np.quantile(row_best, 0.75)) / CLEAR_MATCH, 1) ** 2
    traits = sparse.csr_array((len(high), 0), dtype=np.float32)
    return Candidates(pairs, features, shares, None, belief, voters, traits)


def _shares(pairs: Pairs, values: Array, rest: Array) -> Array:
    """`rest` is what each pair's row has outside the shortlist."""
    shares: Array = values / (np.bincount(pairs.rows, values)[pairs.rows] + rest)
    return shares


def _balanced(pairs: Pairs, match: Array, mean: Array, unlisted: Array) -> Array:
    """Shares after a higher requirement that draws everything has had to give some up."""
    values, rest = np.exp(SHARPER * match), unlisted * np.exp(SHARPER * mean)
    load = pairs.shape[0] / pairs.shape[1]
    for _ in range(8):
        values /= np.sqrt(np.bincount(pairs.columns, _shares(pairs, values, rest)) / load)[
            pairs.columns
        ]
    return _shares(pairs, values, rest)


def _order(pairs: Pairs, shares: Array) -> dict[str, Array]:
    """Neighbours in one document tend to refine neighbours in the other. How far that holds here
    is found from the matches themselves, so in a shuffled document it counts for nothing."""
    lows: Matrix = band(pairs.shape[0], 6, 0.8, itself=False)
    highs: Matrix = band(pairs.shape[1], 3, 0.7, itself=True)
    spread = pairs.matrix(shares) @ highs
    usual = spread.sum(axis=0) / pairs.shape[0] + 0.1 / pairs.shape[1]
    around = pairs.take(sparse.csr_array(lows @ spread))
    lift = around / usual[pairs.columns]

    gain = np.bincount(pairs.rows, shares * (lift - 1))
    trust = max(np.linspace(0, 0.9, 10).tolist(), key=lambda trust: np.log1p(trust * gain).sum())
    return {
        "order": np.log(1 - trust + trust * lift) / 3,
        "neighbours' share": trust * np.sqrt(around),
    }
