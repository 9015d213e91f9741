"""A table of past requirements with the risk that each turned out to have."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import orjson

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.fields import ALIASES, PEOPLE, fold
from reqgraph.loaders.table.labelled import Labelled, read_labelled
from reqgraph.ontology.ratings import read_scale, whole

NO_EVIDENCE = {*ALIASES["requirements"]["id"], *ALIASES["requirements"]["text"], "title", "riskid"}


def read_history(path: Path, named: Mapping[str, str], drop: Sequence[str]) -> Labelled:
    """A row's text is its other cells as a JSON object, and its label is a level from 1 to 5."""
    table = read_labelled(path, "risk", named)
    headings = list(dict.fromkeys(heading for row in table.rows for heading in row.cells))
    for name in drop:
        if fold(name) not in map(fold, headings):
            raise ReqgraphError(f"{path} has no column {name} to drop. {suggest(name, headings)}")
    unfit = [h for h in headings if fold(h) in NO_EVIDENCE or PEOPLE.search(h)]
    used = [h for h in headings if h not in unfit and fold(h) not in map(fold, drop)]
    levels, top = read_scale(table.columns["label"], (row.label for row in table.rows))
    rows, skipped = [], list(table.skipped)
    for row in table.rows:
        if row.label in levels:
            cells = orjson.dumps({h: row.cells[h] for h in used if h in row.cells}).decode()
            rows.append(row._replace(text=cells, label=str(whole(levels[row.label]))))
        else:
            why = f"{row.label} names no risk level" if row.label else "it has no label"
            skipped.append((row.where, why))
    notes = [f"Left out as keys, texts or people: {', '.join(unfit)}."] * bool(unfit)
    notes += [f"The labels are read on a scale up to {top}."] * (top not in (None, 5))
    return table._replace(rows=rows, skipped=skipped, notes=table.notes + notes)
