"""A text model in the form that the evaluation takes."""

from collections.abc import Sequence

import numpy as np

from reqgraph.services.evaluation.comparison import Guess, Model
from reqgraph.services.evaluation.figures import Epoch, loss_and_accuracy
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import Settings, new_model


def on_trial(name: str, settings: Settings, texts: Sequence[str], labels: Sequence[str]) -> Model:
    """The model is never handed a tested label, and nothing is chosen by its curve."""
    new_model(name, settings)  # a wrong name or a missing library fails before any work
    truth = np.array(labels)

    def guess(train: Array, test: Array) -> Guess:
        model, tested, curve = new_model(name, settings), [texts[at] for at in test], []

        def watch(chances: Array) -> None:
            seen = loss_and_accuracy(truth[train], model.classes, chances)
            unseen = loss_and_accuracy(truth[test], model.classes, model.chances(tested))
            curve.append(Epoch(*seen, *unseen))

        model.fit([texts[at] for at in train], [labels[at] for at in train], watch)
        return Guess(model.classes, model.chances(tested), curve)

    return guess
