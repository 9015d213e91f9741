"""Type and quality. One model has the class `functional` beside the qualities, and gives both."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from reqgraph.services.classify.labelling import Labelling
from reqgraph.services.classify.models import Chances, own_model, shipped_model
from reqgraph.services.text.linear import WEIGHTS, Inputs
from reqgraph.services.text.vectors import Array

ADAPTER = WEIGHTS / "quality-adapter.npz"
FUNCTIONAL, OTHER = "functional", "non-functional"


def quality_inputs(inputs: Inputs, adapted: Array) -> Inputs:
    """The adapter has seen the training texts, so its vectors would mislead at full length."""
    return inputs._replace(vectors=np.hstack([inputs.vectors, adapted / 2]))


def label_qualities(
    labelling: Labelling,
    places: Sequence[int],
    texts: Sequence[str],
    inputs: Inputs,
    folder: Path | None,
) -> None:
    typed = labelling.known_rows("type", places)
    both = shipped_model(
        "quality", inputs, _classes(typed, texts, inputs) | labelling.known_rows("quality", places)
    )(texts, inputs)
    qualities = model(texts, inputs) if (model := own_model("quality", folder)) else both
    if model := own_model("type", folder):
        types = model(texts, inputs)
    else:
        types = _types(qualities if FUNCTIONAL in qualities.classes else both)
    chosen = labelling.choose("type", places, types)
    rows = [row for row, at in enumerate(places) if chosen.get(at) == OTHER]
    # A quality is right only if the type is.
    sure = np.where([row in typed for row in range(len(places))], 1, types.of(OTHER))
    qualities = _without_functional(qualities)
    table = qualities.table * (sure / (qualities.table.sum(axis=1) + 1e-9))[:, None]
    labelling.choose(
        "quality", [places[row] for row in rows], qualities._replace(table=table[rows])
    )


def _classes(types: Mapping[int, str], texts: Sequence[str], inputs: Inputs) -> dict[int, str]:
    """To learn from "non-functional" alone, the model takes its own guess at the quality."""
    if not types:
        return {}
    guesses = _without_functional(shipped_model("quality", inputs, {})(texts, inputs))
    return {
        row: value if value == FUNCTIONAL else guesses.classes[guesses.table[row].argmax()]
        for row, value in types.items()
    }


def _types(both: Chances) -> Chances:
    """Functional against the likeliest quality: doubt between qualities is no vote for any."""
    pair = np.column_stack([both.of(FUNCTIONAL), _without_functional(both).table.max(axis=1)])
    return Chances((FUNCTIONAL, OTHER), pair / pair.sum(axis=1)[:, None], both.model)


def _without_functional(both: Chances) -> Chances:
    kept = np.array(both.classes) != FUNCTIONAL
    return Chances(tuple(np.array(both.classes)[kept].tolist()), both.table[:, kept], both.model)
