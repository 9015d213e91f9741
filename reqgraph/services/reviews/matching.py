"""Which requirement a sentence of a review is about."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from reqgraph.services.ranking.logistic import sigmoid
from reqgraph.services.text.terms import Terms
from reqgraph.services.text.threads import side_by_side
from reqgraph.services.text.vectors import Array, Vocabulary, rarity

# Logistic weights for the encoder's cosine and the share of rare words in common, fitted on
# people's answers to feature searches together with the demo's planted needs.
BIAS, MEANING, WORDS = -7.3, 7.8, 10.7
STEP = 256  # sentences at a time: enough for a fast product, and few enough to stay in the cache

Result = TypeVar("Result")


class Matches(NamedTuple):
    """For each sentence, the likeliest requirement's place and its chance."""

    best: Array
    chances: Array


def match(
    sentences: Sequence[Sequence[str]], vectors: Array, texts: Sequence[str], text_vectors: Array
) -> Matches:
    """`sentences` are given by their `terms_of`."""

    def likeliest(logits: Array) -> Matches:
        best = logits.argmax(axis=1)
        return Matches(best, sigmoid(logits[np.arange(len(best)), best]))

    blocks = _in_blocks(likeliest, sentences, vectors, texts, text_vectors)
    return Matches(*map(np.concatenate, zip(*blocks, strict=True)))


def chances_in_blocks(
    sentences: Sequence[str], vectors: Array, texts: Sequence[str], text_vectors: Array
) -> list[Array]:
    return _in_blocks(sigmoid, terms_of(sentences), vectors, texts, text_vectors)


def terms_of(texts: Sequence[str]) -> list[list[str]]:
    return [*map(Terms("english").of, texts)]


def _in_blocks(
    work: Callable[[Array], Result],
    sentences: Sequence[Sequence[str]],
    vectors: Array,
    texts: Sequence[str],
    text_vectors: Array,
) -> list[Result]:
    """`work` gets the logits of some sentences with every text."""
    documents = [*terms_of(texts), *sentences]
    counts = Vocabulary(documents).counts(documents)
    present = counts.sign()
    # A word that one text alone has weighs the same in a small project as in a large one.
    weights = rarity(counts) / np.log(len(documents) + 1) * 6
    sizes, wanted = present @ weights, (present[: len(texts)] * weights).T.tocsr()

    def block(start: int) -> Result:
        meaning = vectors[start : start + STEP] @ text_vectors.T
        meaning *= MEANING
        meaning += BIAS
        logits, first = meaning.astype(float), len(texts) + start
        shared = (present[first : first + STEP] @ wanted).tocoo()
        shorter = np.minimum(sizes[first + shared.row], sizes[shared.col])
        cells = np.ravel_multi_index(shared.coords, logits.shape)
        logits.ravel()[cells] += WORDS * (shared.data / (shorter + 2))
        return work(logits)

    return side_by_side(block, range(0, len(sentences), STEP))
