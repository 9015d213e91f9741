"""The stacking paper's features: Word2Vec weighted by TF-IDF and by the words' roles."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from gensim.models import Word2Vec
from scipy import sparse

from reqgraph.services.pairs.backbone import Parse
from reqgraph.services.text.vectors import Array, Vocabulary, rarity
from reqgraph.services.training.models import SEED

SIZE = 24  # the paper gives none, and a specification has few words to learn from
WINDOW = 2  # the paper's
WORDS_READ = 300_000  # a small specification needs many passes before its vectors differ


class Parts(NamedTuple):
    """For each pair, the vector of each role on either side, and the TF-IDF that each two roles
    share. Features are sums of these, so trying other weights reads no text again."""

    first: Array
    second: Array
    shared: Array

    def weighted(self, weights: Array) -> Array:
        """`weights` are for the subject, predicate and object of either side. As in the paper's
        worked example, such a word counts 1 + its weight, and any other word 1.

        The last two columns compare the sides. The paper has none, but without them a model can
        only remember requirements.
        """
        ours, theirs = (np.append(1 + side, 1) for side in np.split(weights, 2))
        first, second = ours @ self.first, theirs @ self.second
        overlap = np.sqrt(self.shared @ theirs @ ours)
        return np.column_stack([first, second, (first * second).sum(axis=1), overlap])


class Embedding:
    """Rarity and vectors are learnt from the requirements at `seen` alone."""

    def __init__(self, parses: Sequence[Parse], seen: Array) -> None:
        vocabulary = Vocabulary(parse.lemmas for parse in parses)
        counts = vocabulary.counts([parse.lemmas for parse in parses])
        rare = sparse.diags_array(rarity(counts[seen]))
        scale = sparse.diags_array(1 / (np.sqrt((counts @ rare).power(2).sum(axis=1)) + 1e-9))
        roles = zip(*(parse.backbone for parse in parses), strict=True)
        self._roles = [(scale @ vocabulary.counts(role) @ rare).tocsr() for role in roles]
        vectors = _word_vectors([parses[at].lemmas for at in seen], vocabulary.terms)
        self._vectors = np.stack([role @ vectors for role in self._roles], axis=1)

    def parts(self, rows: Array, columns: Array) -> Parts:
        first, second = ([role[side] for role in self._roles] for side in (rows, columns))
        shared = np.array([[one.multiply(other).sum(axis=1) for other in second] for one in first])
        return Parts(self._vectors[rows], self._vectors[columns], shared.transpose(2, 0, 1))


def _word_vectors(sentences: list[list[str]], terms: list[str]) -> Array:
    """Skip-gram vectors, less the direction that all of them share. An unseen word has zeros."""
    vectors = np.zeros((len(terms), SIZE))
    if size := sum(map(len, sentences)):
        passes = min(max(WORDS_READ // size, 5), 100)
        settings = {"sg": 1, "min_count": 1, "workers": 1, "seed": SEED}
        learnt = Word2Vec(sentences, vector_size=SIZE, window=WINDOW, epochs=passes, **settings).wv
        known = [at for at, term in enumerate(terms) if term in learnt]
        vectors[known] = learnt[[terms[at] for at in known]] - learnt.vectors.mean(axis=0)
    unit: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    return unit
