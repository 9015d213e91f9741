"""The shortlist of files for each requirement, and what speaks for each pair."""

import numpy as np
from scipy import sparse

from reqgraph.ontology.batch import wording
from reqgraph.services.ranking.learning import Candidates
from reqgraph.services.ranking.pairs import Pairs, nearest, ranks
from reqgraph.services.ranking.votes import find_voters
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, bm25, rarity, unit
from reqgraph.services.trace.pool import Pool

# These were chosen with benchmarks/trace.py.
SHORTLIST = 100  # files a requirement
VOTED = 30  # further files, linked to similar requirements
TERMS_PER_LINK = 6.5  # a sentence has one or two links, and a use case of 65 terms has ten
FEW_FILES = 10  # so few files are taken to be half of a system
CLEAR_MATCH = 0.15  # below this cosine with its best file, a requirement may have no code at all
PLAIN_MATCH = 0.5  # from this cosine it has a link, however short it is and however few the files
SAME_SYSTEM = 0.25  # the cosine that a quarter of the requirements reach with their own code
TRAITS = 40
OVERALL_MATCH = {
    "whole file": 1.0,
    "BM25": 1.0,
    "file name": 0.5,
    "comments": 0.5,
    "best method": 0.25,
    "title in file": 0.25,
    "title in name": 0.25,
}


def candidates(pool: Pool) -> Candidates | None:
    """None when no requirement shares a word with any file."""
    whole, names = unit(pool.whole, pool.rarity), pool.documents(pool.names)
    requirements = unit(pool.asked, rarity(pool.asked))
    voters = find_voters(requirements, pool.labels)
    pairs = Pairs.of(
        nearest(pool.queries, (whole + names / 2).T, SHORTLIST)
        + nearest(voters.power(2), pool.labels.right, VOTED)
    )
    if not len(pairs.rows):
        return None
    features = _matches(pool, pairs, whole, names)
    match = pairs.relative(np.sum([w * features[name] for name, w in OVERALL_MATCH.items()], 0))
    features |= _standing(pairs, match) | _neighbourhood(pool.uses, pairs, match)
    best = pairs.row_best(pairs.product(requirements, whole.T))
    clarity = np.minimum(best / CLEAR_MATCH, 1) ** 2
    features["clarity"] = np.log(clarity + 0.01)[pairs.rows]
    lengths, files = pool.asked.sum(axis=1), len(pool.files)
    # However long a requirement is, it is not linked to over half of the files.
    links = clarity * lengths / (TERMS_PER_LINK + 2 * lengths / files)
    plain = np.minimum(best / PLAIN_MATCH, 1) ** 2
    expected = float(np.maximum(links * files / (files + FEW_FILES), plain).sum())
    belief = min(float(np.quantile(best, 0.75)) / SAME_SYSTEM, 1) ** 2
    return Candidates(pairs, features, match**3, expected, belief, voters, _traits(pool))


def _matches(pool: Pool, pairs: Pairs, whole: Matrix, names: Matrix) -> dict[str, Array]:
    """The ways in which the words can match."""
    of, queries = pool.corpus.terms.of, pool.queries
    first_lines = [of(wording(r).partition("\n")[0]) for r in pool.corpus.requirements]
    titles = unit(pool.vocabulary.counts(first_lines), pool.salience)
    products = {
        "whole file": pairs.product(queries, whole.T),
        "BM25": pairs.product(queries, bm25(pool.whole).T),
        "file name": pairs.product(queries, names.T),
        "comments": pairs.product(queries, pool.comments.T),
        "path and classes": pairs.product(queries, pool.paths.T),
        "best method": pairs.product(queries, pool.methods.T, pool.owners),
        "title in file": pairs.product(titles, whole.T),
        "title in name": pairs.product(titles, names.T),
    }
    return {name: pairs.relative(values) for name, values in products.items()}


def _standing(pairs: Pairs, match: Array) -> dict[str, Array]:
    """A pair beside the requirement's other files and the file's other requirements."""
    best_for_file = pairs.column_best(match)
    return {
        "match": match,
        "rank for requirement": (1 + ranks(pairs.rows, match)) ** -0.5,
        "rank for file": (1 + ranks(pairs.columns, match)) ** -0.5,
        "share of file's best": (match / (best_for_file[pairs.columns] + 1e-9)) ** 3,
    }


def _neighbourhood(uses: Matrix, pairs: Pairs, match: Array) -> dict[str, Array]:
    """Strong matches spread to the files that they use and that use them."""
    strong = pairs.matrix(match**3)
    outward, inward = (sparse.diags_array((uses.sum(axis=axis) + 1) ** -0.5) for axis in (1, 0))
    damped, edges = outward @ uses @ inward, uses.tocoo()
    users = sparse.eye_array(uses.shape[0], format="csc", dtype=np.float32)[:, edges.row]
    return {
        "best match that uses it": pairs.product(strong, users, edges.col),
        "used by matches": pairs.relative(pairs.product(strong, damped)),
        "uses matches": pairs.relative(pairs.product(strong, damped.T)),
    }


def _traits(pool: Pool) -> Matrix:
    """Common words in paths, such as `dao` or `view`: a team links some layers and not others."""
    words = [sorted(set(pool.corpus.terms.of(file.path))) for file in pool.files]
    counts = Vocabulary(words).counts(words)
    files = counts.sum(axis=0)
    telling = np.flatnonzero((files > 2) & (files < len(words)))
    return counts[:, telling[np.argsort(-files[telling], kind="stable")[:TRAITS]]]
