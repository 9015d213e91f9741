"""How alike requirements are, by their words and by the encoder's vectors."""

from collections.abc import Sequence

import numpy as np

from reqgraph.errors import MissingModelError
from reqgraph.ontology.batch import Node, wording
from reqgraph.progress import Progress
from reqgraph.services.ranking.pairs import BLOCK_CELLS, nearest
from reqgraph.services.service import Options
from reqgraph.services.text.encoder import Encoder
from reqgraph.services.text.terms import Terms, language_of
from reqgraph.services.text.vectors import Array, Matrix, Vocabulary, rarity, unit

CENTRED = 0.8  # of the mean vector is taken off: what the whole project is about links nothing
QUOTED = 4
DENSE_PAIRS = 500  # at a time, so that their vectors stay in the processor's cache
COMMON = 0.25  # a word that this share of the texts have, and ten more, is no evidence


class Likeness:
    """Without the encoder, or in another language than English, words stand in for meaning."""

    def __init__(self, nodes: Sequence[Node], options: Options, progress: Progress) -> None:
        self.texts = [wording(node) for node in nodes]
        language = language_of(self.texts[:: len(nodes) // 1_000 + 1])
        self.terms = Terms(language)
        documents = [self.terms.of(text) for text in self.texts]
        self._vocabulary = Vocabulary(documents)
        self.counts = self._vocabulary.counts(documents)
        self.rarity = rarity(self.counts)
        having = np.bincount(self.counts.indices, minlength=self.counts.shape[1])
        self._telling = having < 10 + COMMON * len(nodes)
        self.words = unit(self.counts, self.rarity)
        self.notes: list[str] = []
        self._vectors: Array | None = None
        try:
            if language == "english":
                vectors = Encoder(options.cache, progress).vectors(self.texts)
                vectors -= CENTRED * vectors.sum(axis=0) / (len(vectors) + 10)
                self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        except MissingModelError as error:
            self.notes.append(f"Only words were compared, which finds less. {error}")

    def nearest(self, rows: Array, columns: Array, count: int) -> Matrix:
        """For each of `rows`, its mean of both cosines with the closest of `columns`."""
        if self._vectors is None:
            return nearest(self.words[rows], self.words[columns].T, count)
        dense = self._vectors[rows], self._vectors[columns].T
        return nearest(self.words[rows], self.words[columns].T, count, dense) / 2

    def cosines(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Of words and of meaning, for each pair."""
        words = paired(self.words, self.words, rows, columns)
        if self._vectors is None:
            return words, words
        return words, paired(self._vectors, self._vectors, rows, columns).clip(0)

    def shared(self, row: int, column: int) -> str:
        """The rarest words that both have, as evidence."""
        ours, theirs = (self.terms.spellings(self.texts[at]) for at in (row, column))
        cells = self.counts.indices[slice(*self.counts.indptr[row : row + 2])]
        cells = cells[self._telling[cells]]
        terms = (
            self._vocabulary.terms[at]
            for at in cells[np.argsort(-self.rarity[cells], kind="stable")]
        )
        words = [f'"{ours[term]}"' for term in terms if term in theirs][:QUOTED]
        return f"both have {', '.join(words)}" if words else ""


def paired(left: Matrix, right: Matrix, rows: Array, columns: Array) -> Array:
    """The product of each pair's rows, whether the matrices are dense or sparse."""
    step = DENSE_PAIRS if isinstance(left, np.ndarray) else BLOCK_CELLS // 400
    parts = [
        (left[rows[at : at + step]] * right[columns[at : at + step]]).sum(axis=1)
        for at in range(0, len(rows), step)
    ]
    return np.concatenate([np.zeros(0, np.float32), *parts])
