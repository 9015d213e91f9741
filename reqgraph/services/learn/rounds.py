"""The record of the rounds, as nodes and as a picture."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Node, node_uri
from reqgraph.services.ranking.model_labels import ROUND

LEFT, WIDTH, HEIGHT, GAP = 80, 560, 70, 48


class Round(NamedTuple):
    """One that asked nothing shows how the model stood at the start of a run. `changes` counts
    ontology versions, and `gain` is the change in F1 for each of those and each label."""

    round: int
    service: str
    method: str
    labeller: str
    at: str
    asked: int
    answered: int
    changes: int
    f1: float
    auc: float
    gain: float | None
    adopted: bool

    def node(self) -> Node:
        values = {name: value for name, value in self._asdict().items() if value is not None}
        key = str(self.round)
        return Node(node_uri("", "round", key), ROUND, key, properties=values)


def read_rounds(graph: Graph, service: str, method: str) -> list[Round]:
    stored: list[Any] = [node.properties for node in graph.nodes(kinds=[ROUND])]
    rounds = (Round._make(map(values.get, Round._fields)) for values in stored)
    return sorted(r for r in rounds if (r.service, r.method) == (service, method))


def draw_rounds(rounds: Sequence[Round]) -> str:
    """SVG with a panel for each figure. A hollow point is a round that was not adopted."""
    panels: dict[str, list[float | None]] = {
        "F1 (hollow: not adopted)": [r.f1 for r in rounds],
        "AUC": [r.auc for r in rounds],
        "Labels spent in all": [*accumulate(r.answered for r in rounds)],
        "Ontology changes": [r.changes for r in rounds],
        "Gain in F1 per intervention": [r.gain for r in rounds],
    }
    places = [LEFT + WIDTH * (at + 0.5) / len(rounds) for at in range(len(rounds))]
    parts, top = [], GAP - 12
    for title, values in panels.items():
        given = [value for value in values if value is not None] or [0]
        low, high = min(given), max(given)
        parts.append(f'<text x="{LEFT}" y="{top - 12}" font-weight="bold">{title}</text>')
        for level, y in {high: top, low: top + HEIGHT}.items():
            parts.append(f'<path d="M{LEFT} {y}h{WIDTH}" stroke="#ccc"/>')
            shown = f"{level:.3g}" if abs(level) < 100 else f"{level:,.0f}"
            parts.append(f'<text x="{LEFT - 6}" y="{y + 4}" text-anchor="end">{shown}</text>')
        points = [
            (f"{x:.1f}", f"{top + HEIGHT * (1 - (value - low) / (high - low or 1)):.1f}", r.adopted)
            for x, value, r in zip(places, values, rounds, strict=True)
            if value is not None
        ]
        line = " ".join(f"{x},{y}" for x, y, _ in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="#246"/>')
        parts += [
            f'<circle cx="{x}" cy="{y}" r="4" stroke="#246" fill="{"#246" if kept else "#fff"}"/>'
            for x, y, kept in points
        ]
        top += HEIGHT + GAP
    parts.append(f'<text x="{LEFT - 6}" y="{top - 24}" text-anchor="end">Round</text>')
    parts += [
        f'<text x="{x:.1f}" y="{top - 24}" text-anchor="middle">{r.round}</text>'
        for x, r in [*zip(places, rounds, strict=True)][:: len(rounds) // 25 + 1]
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 20}" height="{top}" '
        'font-family="sans-serif" font-size="12"><title>Learning rounds</title>'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>\n'
    )
