"""A model of risk levels. Its texts are rows: JSON objects of cells by heading."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.services.risk import learners
from reqgraph.services.risk.encoding import Column, encode, fit_columns, rows_of
from reqgraph.services.text.vectors import Array
from reqgraph.services.training.models import Watch

DRIVERS, SLIGHTEST = 3, 0.1  # how many are named, and the least effect that is, in levels


class Driver(NamedTuple):
    """`effect` is how many levels higher the model expects than with the `usual` cell."""

    column: str
    cell: str
    usual: str
    effect: float

    def __str__(self) -> str:
        way = "raises" if self.effect > 0 else "lowers"
        return (
            f"{self.column} is {self.cell}, not the usual {self.usual}, "
            f"which {way} it by {abs(self.effect):.1f}"
        )


class RiskModel:
    def __init__(self, name: str) -> None:
        if name not in learners.FAMILIES:
            raise ReqgraphError(f"{name} is no model of risk. {suggest(name, learners.FAMILIES)}")
        self._name = name

    def fit(self, texts: Sequence[str], labels: Sequence[str], watch: Watch | None = None) -> None:
        self.columns = fit_columns(texts)
        if not self.columns:
            raise ReqgraphError(
                "The table has no column of numbers, ratings or categories to learn the risk from. "
                "Add some, such as Probability and Impact, or more rows."
            )
        classes, levels = np.unique(labels, return_inverse=True)
        self.classes = tuple(classes.tolist())
        blocks = encode(self.columns, rows_of(texts))
        raw = np.hstack(blocks, dtype=float)
        categories = np.concatenate([[b.dtype == bool] * b.shape[1] for b in blocks])
        self._scaling = np.where(categories, [[0], [1]], [raw.mean(axis=0), raw.std(axis=0)])
        self._fitted = learners.fit_learner(self._name, self._scaled(blocks), levels, categories)

    def chances(self, texts: Sequence[str]) -> Array:
        return self._chances(encode(self.columns, rows_of(texts)))

    def effects(self, texts: Sequence[str]) -> Array:
        """For each row and column: the expected level, less that with the usual cell there."""
        blocks, levels = encode(self.columns, rows_of(texts)), np.array(self.classes, float)
        expected = self._chances(blocks) @ levels
        found = []
        for at, column in enumerate(self.columns):
            usual = column.encode([""]).repeat(len(texts), axis=0)
            found.append(
                expected - self._chances([*blocks[:at], usual, *blocks[at + 1 :]]) @ levels
            )
        return np.column_stack(found)

    def drivers(self, texts: Sequence[str], effects: Array) -> list[list[Driver]]:
        return [
            [
                Driver(column.heading, column.cell(row), column.usual, round(float(effect[at]), 2))
                for at in np.argsort(-abs(effect), kind="stable")[:DRIVERS]
                for column in [self.columns[at]]
                if abs(effect[at]) >= SLIGHTEST
            ]
            for row, effect in zip(rows_of(texts), effects, strict=True)
        ]

    def save(self, folder: Path) -> None:
        saved = [[*map(tuple, self.columns)], self._scaling.tolist()]
        (folder / "columns.json").write_bytes(orjson.dumps(saved))
        learners.save_learner(self._name, self._fitted, folder)

    def load(self, folder: Path, classes: tuple[str, ...]) -> None:
        columns, scaling = orjson.loads((folder / "columns.json").read_bytes())
        self.classes, self.columns = classes, [Column(*column) for column in columns]
        self._scaling, self._fitted = np.array(scaling), learners.load_learner(self._name, folder)

    def _scaled(self, blocks: Sequence[Array]) -> Array:
        scaled: Array = (np.hstack(blocks, dtype=float) - self._scaling[0]) / self._scaling[1]
        return scaled

    def _chances(self, blocks: Sequence[Array]) -> Array:
        return learners.learner_chances(self._name, self._fitted, self._scaled(blocks))
