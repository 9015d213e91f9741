"""Which store holds a project."""

from pathlib import Path

from reqgraph.kg.sqlite import SqliteStore
from reqgraph.kg.store import Store


def open_store(folder: Path) -> Store:
    return SqliteStore(folder)
