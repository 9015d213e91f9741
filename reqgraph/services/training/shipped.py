"""The shipped kind of classifier as a text model. It needs nothing of the `[train]` extra."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reqgraph.services.text.encoder import Encoder
from reqgraph.services.text.linear import Inputs, Linear, fit_linear, inputs_of, load_linear
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import Settings, Watch


class Shipped:
    def __init__(self, name: str, settings: Settings) -> None:
        self._encoder = Encoder(settings.cache)

    def fit(self, texts: Sequence[str], labels: Sequence[str], watch: Watch | None = None) -> None:
        self.classes, *arrays = fit_linear(self._inputs(texts), labels)
        # Rounded as in the file, so that the model that is measured is the one that is saved.
        rounded = (array.astype(np.float16).astype(np.float32) for array in arrays)
        self._linear = Linear(self.classes, *rounded)

    def chances(self, texts: Sequence[str]) -> Array:
        return self._linear.chances(self._inputs(texts))

    def save(self, folder: Path) -> None:
        self._linear.save(folder / "linear.npz")

    def load(self, folder: Path, classes: tuple[str, ...]) -> None:
        self.classes, self._linear = classes, load_linear(folder / "linear.npz")

    def _inputs(self, texts: Sequence[str]) -> Inputs:
        return inputs_of(texts, self._encoder.vectors(texts))
