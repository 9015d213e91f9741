"""Keeping trained models in the project folder.

A model's files are never changed. Replacing the card that names them is the one step that makes a
model count, so it is there whole or not at all.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson
from filelock import FileLock

from reqgraph.errors import ReqgraphError
from reqgraph.project.files import write_whole
from reqgraph.services.training.adopted import (
    ADOPTED,
    FORMAT,
    TRAINED,
    Card,
    digests,
    open_model,
    read_card,
    task_folder,
)
from reqgraph.services.training.models import TextModel
from reqgraph.services.training.tasks import objection


def keep(
    home: Path,
    name: str,
    model: TextModel,
    training: dict[str, Any],
    figures: dict[str, float],
    *,
    adopt: bool,
) -> Card:
    with _changing(home):
        (files := home / uuid4().hex).mkdir()
        model.save(files)
        card = Card(FORMAT, name, [*model.classes], files.name, digests(files), training, figures)
        for card_name in (TRAINED, ADOPTED) if adopt else (TRAINED,):
            write_whole(home / card_name, orjson.dumps(card._asdict(), option=orjson.OPT_INDENT_2))
    return card


def adopt_last(folder: Path, task: str) -> Card:
    if not ((home := task_folder(folder, task)) / TRAINED).exists():
        raise ReqgraphError(f"No model for {task} has been trained. Name a table to train on.")
    with _changing(home):
        open_model(folder, task, TRAINED)
        card = read_card(home / TRAINED)
        if why := objection(task, card.classes):
            raise ReqgraphError(why)
        write_whole(home / ADOPTED, (home / TRAINED).read_bytes())
    return card


def withdraw(home: Path) -> None:
    if home.exists():
        with _changing(home):
            (home / ADOPTED).unlink(missing_ok=True)


@contextmanager
def _changing(home: Path) -> Iterator[None]:
    """One writer at a time. Afterwards the versions go that no card names, half-made ones too."""
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        try:
            yield
        finally:
            cards = b""
            for name in (TRAINED, ADOPTED):
                with suppress(FileNotFoundError):
                    cards += (home / name).read_bytes()
            for path in home.iterdir():
                if re.fullmatch("[0-9a-f]{32}", path.name) and path.name.encode() not in cards:
                    shutil.rmtree(path, ignore_errors=True)
