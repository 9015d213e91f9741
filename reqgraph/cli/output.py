"""Printing. Users' text is never a control code in a terminal or a formula in a spreadsheet."""

import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
import typer

from reqgraph.progress import Progress, silent

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
NARROWEST = 14  # a link's id, which must never be cut


def printable(text: str) -> str:
    return CONTROL.sub("\ufffd", text)


def say(text: str = "", **style: Any) -> None:
    typer.secho(printable(text), **style)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def print_json(value: object) -> None:
    from reqgraph.project.files import as_json

    sys.stdout.buffer.write(as_json(value, orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    sys.stdout.buffer.flush()


def print_written(file: Path, as_json: bool) -> None:
    if as_json:
        print_json({"file": str(file)})
    else:
        say(f"Wrote {file}.")


def print_csv(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    from reqgraph.kg.exports.tables import rows_csv

    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.stdout.write(printable(rows_csv(columns, rows)))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line a row. In a terminal the widest columns are cut to fit; in a pipe nothing is."""
    from reqgraph.kg.exports.tables import cell_text

    lines = [[printable(" ".join(cell_text(v).split())) for v in row] for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - 2 * (len(widths) - 1)
        fitting = (
            cap for cap in range(room, NARROWEST, -1) if sum(min(w, cap) for w in widths) <= room
        )
        cap = next(fitting, NARROWEST)
        widths = [min(width, cap) for width in widths]
        lines = [
            [c if len(c) <= w else c[: w - 1] + "…" for c, w in zip(line, widths, strict=True)]
            for line in lines
        ]
    pads = [min(width, 60) if not sys.stdout.isatty() else width for width in widths]
    head, *body = ("  ".join(map(str.ljust, line, pads)).rstrip() for line in lines)
    typer.secho(head, bold=True)
    sys.stdout.writelines(f"{line}\n" for line in body)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars on standard error, and only where a person is watching."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bars
    from rich.progress import TaskID

    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, TaskID] = {}

        def report(step: str, done: int, total: int) -> None:
            if step not in tasks:
                tasks[step] = bars.add_task(step)
            bars.update(tasks[step], completed=done, total=total)

        yield report
