"""Which requirement a sentence of a review is about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from reqgraph.services.ranking.logistic import sigmoid
from reqgraph.services.text.terms import Terms
from reqgraph.services.text.vectors import Array, Vocabulary, rarity

# Logistic weights for the encoder's cosine and the share of rare words in common, fitted on
# people's answers to feature searches together with the demo's planted needs.
BIAS, MEANING, WORDS = -7.3, 7.8, 10.7
CELLS = 4_000_000  # similarities in memory at a time


class Matches(NamedTuple):
    """For each sentence, the likeliest requirement's place and its chance."""

    best: Array
    chances: Array


def match(
    sentences: Sequence[str], vectors: Array, texts: Sequence[str], text_vectors: Array
) -> Matches:
    best, chances = [], []
    for block in chances_in_blocks(sentences, vectors, texts, text_vectors):
        best.append(block.argmax(axis=1))
        chances.append(block.max(axis=1))
    return Matches(np.concatenate(best), np.concatenate(chances))


def chances_in_blocks(
    sentences: Sequence[str], vectors: Array, texts: Sequence[str], text_vectors: Array
) -> Iterator[Array]:
    terms = Terms("english")
    documents = [terms.of(text) for text in (*texts, *sentences)]
    counts = Vocabulary(documents).counts(documents)
    present = counts.sign()
    # A word that one text alone has weighs the same in a small project as in a large one.
    weights = rarity(counts) / np.log(len(documents) + 1) * 6
    sizes, wanted = present @ weights, (present[: len(texts)] * weights).T.tocsr()
    step = CELLS // len(texts) + 1
    for start in range(0, len(sentences), step):
        block = slice(len(texts) + start, len(texts) + start + step)
        shorter = np.minimum(sizes[block, None], sizes[: len(texts)])
        words = (present[block] @ wanted).toarray() / (shorter + 2)
        yield sigmoid(
            BIAS + MEANING * (vectors[start : start + step] @ text_vectors.T) + WORDS * words
        )
