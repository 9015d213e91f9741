"""A table of texts with a label each, to train on."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.loaders.fields import ALIASES, fold
from reqgraph.loaders.table.sheets import HEADER_ROWS, read_sheets

NAMES = tomllib.loads(Path(__file__).with_name("labelled.toml").read_text("utf-8"))


class LabelledRow(NamedTuple):
    where: str
    text: str
    label: str
    group: str = ""
    type: str = ""
    other: str = ""
    cells: Mapping[str, str] = MappingProxyType({})


class Labelled(NamedTuple):
    """`columns` has the heading that each field was read from; `skipped` says where and why."""

    rows: list[LabelledRow]
    columns: dict[str, str]
    skipped: list[tuple[str, str]]
    notes: list[str]


def read_labelled(path: Path, task: str | None, named: Mapping[str, str]) -> Labelled:
    """`named` has the user's headings for any of text, label and group."""
    wanted = _usual(task) | {field: [heading] for field, heading in named.items()}
    wanted = {field: wanted[field] for field in (*named, *wanted)}  # the user's choose first
    needed = {"label", *named, *wanted.keys() & {"text", "other"}}

    def places(cells: list[str]) -> dict[str, int]:
        free, found = dict(enumerate(map(fold, cells))), {}
        for field, names in wanted.items():
            fitting = (at for name in map(fold, names) for at in free if free[at] == name)
            if (at := next(fitting, None)) is not None:
                found[field] = at
                del free[at]
        return found

    sheets = read_sheets(path, lambda cells: len(places(cells)))
    tops = [(sheet, row) for sheet in sheets for row in sheet.rows[:HEADER_ROWS]]
    if not tops:
        raise ReqgraphError(f"{path} is empty.")
    sheet, header = max(tops, key=lambda top: len(needed & places(top[1].cells).keys()))
    fields = places(header.cells)
    for field in sorted(needed - fields.keys(), reverse=True):
        if task == "depend":
            raise ReqgraphError(f"{path} needs the columns source, target and relation.")
        what = f"with a usual name for the {field}; name one with"
        what = f"{named[field]} for" if field in named else what
        choice = suggest(named.get(field, ""), filter(None, header.cells))
        raise ReqgraphError(f"{path} has no column {what} --{field}. {choice}")
    place = ", ".join(filter(None, (path.name, sheet.name)))
    rows, skipped = [], [(f"{place}, row {number}", why) for number, why in sheet.skipped]
    for number, cells in sheet.rows[sheet.rows.index(header) + 1 :]:
        where, padded = f"{place}, row {number}", cells + [""] * len(header.cells)
        if any(cells[len(header.cells) :]):
            skipped.append((where, "it has more cells than the header"))
        elif cells == header.cells:
            skipped.append((where, "it repeats the header"))
        elif task == "risk":  # it learns from the other cells
            pairs = enumerate(zip(header.cells, cells, strict=False))
            rest = {h: cell for at, (h, cell) in pairs if h and cell and at not in fields.values()}
            group = padded[fields["group"]] if "group" in fields else ""
            rows.append(LabelledRow(where, "", padded[fields["label"]], group, cells=rest))
        elif not padded[fields["text"]]:
            skipped.append((where, "it has no text"))
        else:
            values: dict[str, Any] = {field: padded[at] for field, at in fields.items()}
            rows.append(LabelledRow(where, **values))
    notes = [f"Only the sheet {sheet.name} was read."] * (len(sheets) > 1)
    notes += [f"The file was read as {sheet.encoding}."] * bool(sheet.encoding)
    return Labelled(rows, {f: header.cells[at] for f, at in fields.items()}, skipped, notes)


def _usual(task: str | None) -> dict[str, list[str]]:
    if task == "depend":
        return dict(NAMES["pairs"])
    if task == "risk":
        return {"label": [*ALIASES["ratings"]["level"], "level", "label"], "group": NAMES["group"]}
    tasks, texts = NAMES["tasks"], [ALIASES[kind]["text"] for kind in ("requirements", "reviews")]
    first, second = reversed(texts) if task == "review-intent" else texts
    labels = [*tasks.get(task, ()), *NAMES["label"]]
    if task is None:
        labels += [name for names in tasks.values() for name in names]
    usual = {"text": first + second, "label": labels, "group": NAMES["group"]}
    if task == "quality":  # one column may hold both, as F and SE, or a functional row no quality
        usual |= {"label": labels + tasks["type"], "type": tasks["type"]}
    return usual
