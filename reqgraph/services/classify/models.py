"""A task's model: the one that the project adopted, or the shipped one, tuned to its labels."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reqgraph.services.text.linear import Inputs, Linear, fit_linear, shipped
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.adopted import ADOPTED, adopted, digests, read_card, task_folder

# Chosen on PROMISE, with a fifth of each unseen project labelled.
LOOSENESS = 3
ANCHOR = 2  # the weight of all unlabelled texts together, in labels
ANCHORS = 500


class Chances(NamedTuple):
    """A row for each text and a column for each class."""

    classes: tuple[str, ...]
    table: Array
    model: str

    def of(self, name: str) -> Array:
        column: Array = self.table[:, np.array(self.classes) == name].sum(axis=1)
        return column


Model = Callable[[Sequence[str], Inputs], Chances]


def predict(task: str, inputs: Inputs, known: Mapping[int, str], folder: Path | None) -> Model:
    return own_model(task, folder) or shipped_model(task, inputs, known)


def own_model(task: str, folder: Path | None) -> Model | None:
    if not folder or not (model := adopted(folder, task)):
        return None
    name = f"the project's {model.name} model"
    return lambda texts, _: Chances(model.classes, model.chances(texts), name)


def model_files(task: str, folder: Path | None) -> object:
    """What `own_model` would load, for the key of a cached result."""
    if not folder or not (card := task_folder(folder, task) / ADOPTED).exists():
        return None
    try:
        return card.read_text("utf-8"), digests(card.parent / read_card(card).version)
    except (OSError, ValueError, KeyError, TypeError):
        return "damaged"  # `own_model` says how, and nothing is kept


def shipped_model(task: str, inputs: Inputs, known: Mapping[int, str]) -> Model:
    """`known` has people's labels, by their row of `inputs`."""
    linear = tuned(shipped(task), inputs, known)
    name = "the shipped model" + ", tuned to your labels" * bool(known)
    return lambda _, inputs: Chances(linear.classes, linear.chances(inputs), name)


def tuned(start: Linear, inputs: Inputs, known: Mapping[int, str]) -> Linear:
    """People mostly label what was wrong. Some other texts keep their predicted labels in the
    fit, or a few corrections to one class would pull everything there."""
    if not known:
        return start
    others = np.setdiff1d(np.arange(len(inputs.vectors)), list(known))
    others = others[:: len(others) // ANCHORS + 1]
    guessed = [start.classes[at] for at in start.chances(inputs.rows(others)).argmax(axis=1)]
    weight = min(0.3, ANCHOR / max(len(others), 1))
    return fit_linear(
        inputs.rows(np.concatenate([list(known), others])),
        [*known.values(), *guessed],
        looseness=LOOSENESS,
        importance=np.concatenate([np.ones(len(known)), np.full(len(others), weight)]),
        start=start,
    )
