"""A table file as rows of text."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import FIELD_CHARACTERS, decode, open_zip, read_bytes, starts_with
from reqgraph.loaders.table.records import COLUMNS, is_pull_request, json_rows

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
JSON = re.compile(r'\s*(\[\s*[\[\]{]|\{\s*["}])')
GUARD = re.compile(r"^'(?='*\s*[=+@-])")  # of an export: it keeps a spreadsheet from running a cell
MATRIX = re.compile(r"Trace matrix( \d+)?")  # of an export: vast, and it repeats the sheet Links
HEADER_ROWS = 30  # how far down a header may stand
CELLS = 100_000_000  # as in calamine
SPARSE = 100  # how many times its own cells a large table may have once its rows are filled up
SURROGATE = re.compile("[\ud800-\udfff]")  # JSON can spell half an emoji


class Row(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    """A text file has one sheet, with no name, and an `encoding` if that had to be guessed.

    A known format may fix the headings of some `fields`, and have records that are `skipped`.
    """

    name: str
    rows: list[Row]
    encoding: str = ""
    fields: Mapping[str, str] = MappingProxyType({})
    skipped: Sequence[tuple[int, str]] = ()


def read_sheets(path: Path, header_score: Callable[[list[str]], int]) -> list[Sheet]:
    """A text file is split at the separator that gives it the best header."""
    if starts_with(path).startswith(WORKBOOKS):
        return _workbook(path)
    text, encoding = decode(path)
    if JSON.match(text):
        return [_json_sheet(path, text)]
    csv.field_size_limit(FIELD_CHARACTERS)

    def fit(separator: str) -> tuple[int, int]:
        scores = [(0, 0)]
        with suppress(ReqgraphError):
            for row in islice(_records(path, text, separator), HEADER_ROWS):
                scores.append((header_score(row.cells), -row.number))  # noqa: PERF401
        return max(scores)

    def regular(separator: str) -> int:
        """With no known heading: how many of the top rows have the commonest number of cells."""
        widths = []
        with suppress(ReqgraphError):
            widths = [len(r.cells) for r in islice(_records(path, text, separator), HEADER_ROWS)]
        return max((widths.count(width) for width in widths if width > 1), default=0)

    separator = max(",;\t|", key=lambda s: (fit(s), regular(s), text.count(s, 0, 10_000)))
    certain = text.isascii() or encoding.lower().startswith("utf")
    rows = _tab_rows(path, text) if separator == "\t" else list(_records(path, text, separator))
    if rows and rows[0].cells[:2] == ["Class", "Requirement ID"]:
        rows = [Row(number, [GUARD.sub("", cell) for cell in cells]) for number, cells in rows]
    return [Sheet("", rows, "" if certain else encoding)]


def check_cells(place: str, width: int, rows: Sequence[Sized], sparse: int = SPARSE) -> None:
    """Rows are filled up to one width, so a small file can stand for a vast table."""
    if (cells := width * len(rows)) > CELLS:
        raise ReqgraphError(f"{place} has more cells than the limit of {CELLS:,}. Split it.")
    if cells > CELLS // 100 and cells > sparse * sum(map(len, rows)):
        raise ReqgraphError(
            f"{place} is {width:,} columns wide, but its rows have under 1 in {sparse:,} of those "
            "cells. Delete the columns that it does not use."
        )


def _tab_rows(path: Path, text: str) -> list[Row]:
    """Spreadsheets quote cells in TSV. People and databases do not: there a quote is only text."""
    plain = list(_records(path, text, "\t", quoted=False))
    regular = len({len(row.cells) for row in plain if len(row.cells) > 1}) == 1
    try:
        quoted = list(_records(path, text, "\t"))
    except ReqgraphError:
        if regular:
            return plain
        raise
    if regular and sum(len(r.cells) > 1 for r in plain) > sum(len(r.cells) > 1 for r in quoted):
        row = next(
            (a for a, b in zip(plain, quoted, strict=False) if "\n" in "".join(b.cells)), plain[0]
        )
        raise ReqgraphError(
            f"{path}, row {row.number}: a cell starts with a quote that closes rows later. "
            'If the quote is text, put quotes around the cell and write "" for it.'
        )
    return quoted


def _records(path: Path, text: str, separator: str, *, quoted: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar='"' if quoted else None,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for number, cells in enumerate(reader, 1):
            line = reader.line_num + 1
            if any(cleaned := [_clean(cell) for cell in cells]):
                yield Row(number, cleaned)
    except csv.Error as error:
        if "limit" in str(error):
            why = f"a cell is longer than the limit of {FIELD_CHARACTERS:,} characters"
        else:
            why = 'a quote is not closed at the end of its cell. Write "" for a quote in a cell'
        raise ReqgraphError(f"{path}, line {line}: {why}.") from error


def _json_sheet(path: Path, text: str) -> Sheet:
    """Records are numbered from 1, under a header that has the names of their fields."""
    records = dict(enumerate(json_rows(path, text), 1))
    skipped = [
        (number, "it is a pull request" if pull else "it is empty")
        for number, record in records.items()
        if (pull := is_pull_request(record)) or not any(map(_clean, record.values()))
    ]
    for number, _ in skipped:
        del records[number]
    names = list(dict.fromkeys(name for record in records.values() for name in record))
    check_cells(str(path), len(names), list(records.values()), COLUMNS)
    rows = [
        Row(n, [_clean(record.get(name, "")) for name in names]) for n, record in records.items()
    ]
    fields = {"id": "number"} if {"number", "title"} <= set(names) else {}  # as on GitHub
    header = Row(0, [SURROGATE.sub("\ufffd", name) for name in names])
    return Sheet("", [header, *rows] if names else [], "", fields, skipped)


def _workbook(path: Path) -> list[Sheet]:
    if starts_with(path).startswith(b"PK"):
        open_zip(path)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in book.sheet_names
            if not (MATRIX.fullmatch(name) and "Links" in book.sheet_names)
        }
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise ReqgraphError(
                f"{path} has a sheet with more cells than the limit of {CELLS:,}, counted up to "
                "the last row and column in use. Split it, or clear a stray cell."
            ) from error
        raise ReqgraphError(f"{path} is damaged, locked or no workbook: {error}.") from error
    return [
        Sheet(
            name,
            [
                Row(number, cells)
                for number, values in enumerate(grid, 1)
                if values.count("") < len(values)
                and any(cells := ["" if value == "" else _clean(_shown(value)) for value in values])
            ],
        )
        for name, grid in grids.items()
    ]


def _shown(value: object) -> str:
    """A number as a spreadsheet shows it: 3 and 3.1, not 3.0 and 3.1000000000000001."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _clean(cell: str) -> str:
    if not cell.isascii():
        cell = re.sub("[\ufeff\u200b]", "", unicodedata.normalize("NFC", cell))
        cell = SURROGATE.sub("\ufffd", cell)
    return cell.replace("\r\n", "\n").strip()
