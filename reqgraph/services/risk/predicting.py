"""The adopted model's level for each requirement that has the columns which it learned from."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import orjson

from reqgraph.ontology.batch import Node
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.risk.score import Assessment
from reqgraph.services.training.adopted import adopted


@train_extra()
def predict(folder: Path, nodes: Sequence[Node], notes: list[str]) -> dict[str, Assessment]:
    if not nodes or not (found := adopted(folder, "risk")):
        return {}
    from reqgraph.services.risk.encoding import rows_of
    from reqgraph.services.risk.model import RiskModel

    model = cast(RiskModel, found.model)
    texts, gaps = {}, {}
    for node in nodes:
        (row,) = rows_of([text := _row(node)])
        gaps[node.uri] = [column.heading for column in model.columns if not column.cell(row)]
        if 2 * len(gaps[node.uri]) < len(model.columns):
            texts[node.uri] = text
    if left := len(nodes) - len(texts):
        headings = ", ".join(column.heading for column in model.columns)
        notes.append(
            f"Scored, as they lack half or more of the model's columns ({headings}): {left:,}"
        )
    if not (rows := list(texts.values())):
        return {}
    predicted = {}
    drivers = model.drivers(rows, model.effects(rows))
    for uri, chances, own in zip(texts, model.chances(rows), drivers, strict=True):
        causes = [*map(str, own)] or ["no column sets it apart from a usual requirement"]
        causes += [f"taken as usual, for want of a known value: {', '.join(gaps[uri])}"] * bool(
            gaps[uri]
        )
        level, chance = int(model.classes[chances.argmax()]), round(float(chances.max()), 2)
        predicted[uri] = Assessment(level, "predicted", chance, None, None, causes)
    return predicted


def _row(node: Node) -> str:
    fields = {"Priority": node.text("priority"), "Status": node.text("state")}
    filled = {heading: cell for heading, cell in fields.items() if cell}
    return orjson.dumps(orjson.loads(node.text("columns") or "{}") | filled).decode()
