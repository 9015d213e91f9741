"""The model that a project uses in place of the shipped one. Asking for it imports little."""

from collections.abc import Sequence
from hashlib import file_digest
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.services.evaluation.extra import train_extra

if TYPE_CHECKING:
    from reqgraph.services.text.vectors import Array
    from reqgraph.services.training.models import TextModel

FORMAT = 1
ADOPTED, TRAINED = "adopted.json", "trained.json"


class Card(NamedTuple):
    """The model's `files`, with their digests, are in the folder `version` beside the card."""

    format: int
    model: str
    classes: list[str]
    version: str
    files: dict[str, str]
    training: dict[str, Any]
    figures: dict[str, float]


class Adopted(NamedTuple):
    """`version` changes whenever the model does."""

    name: str
    classes: tuple[str, ...]
    version: str
    model: "TextModel"

    @train_extra()
    def chances(self, texts: Sequence[str]) -> "Array":
        """A row for each text, and a column for each of `classes`."""
        import numpy as np

        return self.model.chances(texts) if len(texts) else np.zeros((0, len(self.classes)))


def adopted(folder: Path, task: str) -> Adopted | None:
    """`folder` is the project's."""
    return open_model(folder, task, ADOPTED)


def task_folder(folder: Path, task: str) -> Path:
    return folder / "models" / task


def read_card(path: Path) -> Card:
    fields = orjson.loads(path.read_bytes())
    if fields["format"] != FORMAT:
        raise ValueError(f"it has format {fields['format']}, and this reqgraph reads {FORMAT}")
    return Card(**fields)


def digests(folder: Path) -> dict[str, str]:
    found = {}
    for path in sorted(folder.glob("[!.]*")):
        with path.open("rb") as file:
            found[path.name] = file_digest(file, "sha256").hexdigest()
    return found


def open_model(folder: Path, task: str, card_name: str) -> Adopted | None:
    if not (path := task_folder(folder, task) / card_name).exists():
        return None
    from reqgraph.services.risk.learners import FAMILIES
    from reqgraph.services.training.models import MODELS, Settings, new_model

    known, default = (FAMILIES, "score") if task == "risk" else (MODELS, "shipped model")
    back = f"`reqgraph train --task {task} --reset` goes back to the {default}."
    try:
        card = read_card(path)
        if card.model not in known or digests(path.parent / card.version) != card.files:
            raise ValueError("its files are not those that were saved")
        with train_extra():
            model = new_model(card.model, Settings(cache=folder / "cache"), task)
            model.load(path.parent / card.version, tuple(card.classes))
    except ReqgraphError as error:
        raise ReqgraphError(f"The model for {task} cannot be used. {error}\n{back}") from error
    except Exception as error:  # each library has its own for a file that it cannot read
        raise ReqgraphError(
            f"The model in {path.parent} is damaged or of another version: "
            f"{str(error).partition(chr(10))[0].rstrip('.')}. "
            f"`reqgraph train TABLE --task {task} --adopt` makes it again; {back}"
        ) from error
    return Adopted(card.model, model.classes, card.version, model)
