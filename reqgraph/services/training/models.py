"""What every text model can do, and the models by name."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, Protocol

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.services.text.vectors import Array

SEED = 0
CLASSICAL = (
    *("logistic", "svc", "multinomial-nb", "gaussian-nb", "bernoulli-nb"),
    *("knn", "tree", "forest"),
)
OF_THE_PAPER = (*CLASSICAL, "cnn", "lstm")
DEFAULT_MODELS = ("encoder", *OF_THE_PAPER)
MODELS = {
    "encoder": "shipped.Shipped",
    **dict.fromkeys(CLASSICAL, "classical.Classical"),
    **dict.fromkeys(("cnn", "lstm"), "networks.Network"),
    "bert": "bert.Bert",
}

Watch = Callable[[Array], None]
"""Called by a network after each epoch, with the chances that it gave its training texts."""


class Settings(NamedTuple):
    """`cache` is a folder for the encoder's vectors, and `base` is what `bert` starts from."""

    cache: Path | None = None
    base: str | None = None
    epochs: int | None = None
    keep_stop_words: bool = False


class TextModel(Protocol):
    """`fit` or `load` comes first. The same texts and labels always give the same model."""

    classes: tuple[str, ...]

    def fit(self, texts: Sequence[str], labels: Sequence[str], watch: Watch | None = None) -> None:
        """Learn two classes or more."""

    def chances(self, texts: Sequence[str]) -> Array:
        """A row for each of one text or more, and a column for each of `classes`."""

    def save(self, folder: Path) -> None:
        """Write files that hold no code into an empty folder."""

    def load(self, folder: Path, classes: tuple[str, ...]) -> None:
        """Become the model that was saved there with these classes."""


def new_model(name: str, settings: Settings, task: str | None = None) -> TextModel:
    """Only this model's libraries are imported."""
    if task == "risk":
        from reqgraph.services.risk.model import RiskModel

        return RiskModel(name)
    if name not in MODELS:
        raise ReqgraphError(f"{name} is not a model. {suggest(name, MODELS)}")
    module, kind = MODELS[name].split(".")
    model: TextModel = getattr(import_module(f"{__package__}.{module}"), kind)(name, settings)
    return model
