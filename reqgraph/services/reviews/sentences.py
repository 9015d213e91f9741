"""Reviews as sentences, each encoded once however many reviews have it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import orjson
from scipy import sparse

from reqgraph.services.reviews.spans import encoded
from reqgraph.services.text.encoder import POOLED, Encoder, unpack
from reqgraph.services.text.linear import Inputs, inputs_of
from reqgraph.services.text.vectors import Array

MOST = 40  # sentences of one review; a store's own limit on length comes first
# After "but" comes the complaint that the praise before it leads up to.
BREAK = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)\s+|(?<=[a-z]{2}[.!?])(?=[A-Z])|\n|\.{2,}|…"
    r"|(?<![\w.])\d[.)]\s|(?i:(?<!thing\s)\b(?:but|however)\b)"
)
LETTER = re.compile(r"[^\W\d_]")


class Sentences(NamedTuple):
    """`of` has each review's sentences, as places in the other fields."""

    texts: list[str]
    inputs: Inputs
    strange: Array
    features: list[list[str]]
    of: list[list[int]]

    def of_reviews(self, texts: Sequence[str]) -> tuple[Inputs, Array]:
        """The inputs of whole reviews, and their share of strange words, from their sentences'."""
        columns = np.array([at for places in self.of for at in places], int)
        sizes = np.array([text.count(" ") + 1 for text in self.texts], np.float32)
        starts = np.cumsum([0, *map(len, self.of)])
        shares = sparse.csr_array((sizes[columns], columns, starts), (len(texts), len(sizes)))
        vectors = shares.sqrt() @ self.inputs.vectors
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        return inputs_of(texts, vectors), shares @ self.strange / (shares.sum(axis=1) + 1e-9)


def split(text: str) -> list[str]:
    pieces = (piece.strip(" \t\r,;:-*•") for piece in BREAK.split(text[: 500 * MOST]))
    return [piece for piece in pieces if LETTER.search(piece)][:MOST]


def read_sentences(reviews: Sequence[str], encoder: Encoder) -> Sentences:
    places: dict[str, int] = {}
    of = [[places.setdefault(piece, len(places)) for piece in split(text)] for text in reviews]
    texts = list(places)
    results = encoded(texts, encoder)
    vectors, strange = unpack(results)
    features = [orjson.loads(result[POOLED:]) for result in results]
    return Sentences(texts, inputs_of(texts, vectors), strange, features, of)
