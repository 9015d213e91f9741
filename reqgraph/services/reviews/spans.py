"""The features that a sentence names: a small network scores every run of up to five words."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from reqgraph.services.text.encoder import Encoder, Tokens, files_digest, pooled
from reqgraph.services.text.linear import WEIGHTS
from reqgraph.services.text.vectors import Array

FILE = WEIGHTS / "spans.npz"
CUT = -1.4  # a chance of 0.2: F1 on unseen apps is level from 0.1 to here, and precision rises


@cache
def shipped_spans() -> dict[str, Array]:
    with np.load(FILE) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}


def encoded(sentences: Sequence[str], encoder: Encoder) -> list[bytes]:
    """For each, what `pooled` gives and then its features as JSON."""

    def work(tokens: Tokens) -> bytes:
        return pooled(tokens) + orjson.dumps(features_in(tokens, shipped_spans()))

    return encoder.apply(f"sentence {files_digest(FILE, Path(__file__))}", work, sentences)


def features_in(tokens: Tokens, weights: Mapping[str, Array]) -> list[str]:
    if not (words := tokens.words):
        return []
    hidden = (
        tokens.vectors[[first for first, _, _ in words]] @ weights["word"] + weights["word_bias"]
    )
    padded = np.zeros((len(words) + 2, hidden.shape[1]), np.float32)
    np.maximum(hidden, 0, out=padded[1:-1])
    around = np.hstack([padded[:-2], padded[1:-1], padded[2:]])
    first, last, inner = np.split(around @ weights["context"] + weights["context_bias"], 3, axis=1)
    totals = np.vstack([0 * inner[:1], inner.cumsum(axis=0)])
    scored = []
    for size, marker in enumerate(weights["length"][: len(words)], 1):
        mean = (totals[size:] - totals[:-size]) / size
        span = np.maximum(first[: len(mean)] + last[size - 1 :] + mean + marker, 0)
        logits = span @ weights["score"] + weights["score_bias"]
        scored += [(-logits[at], at, at + size) for at in np.flatnonzero(logits > CUT).tolist()]
    chosen: list[tuple[int, int]] = []
    for _, start, end in sorted(scored):
        if all(end <= a or b <= start for a, b in chosen):
            chosen.append((start, end))
    return [tokens.text[words[start][1] : words[end - 1][2]] for start, end in sorted(chosen)]
