"""A table file as rows of text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import decode, read_bytes

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
MEGABYTES = 100
UNPACKED_MEGABYTES = 1_000
CELL_CHARACTERS = 1_000_000
HEADER_ROWS = 30  # how far down a header may stand


class Row(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    """A text file has one sheet, with no name, and an `encoding` if that had to be guessed."""

    name: str
    rows: list[Row]
    encoding: str = ""


def read_sheets(path: Path, header_score: Callable[[list[str]], int]) -> list[Sheet]:
    """A text file is split at the separator that gives it the best header."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook(path)
    text, encoding = decode(path, MEGABYTES)
    csv.field_size_limit(CELL_CHARACTERS)

    def fit(separator: str) -> tuple[int, int]:
        scores = [(0, 0)]
        with suppress(ReqgraphError):
            for row in islice(_records(path, text, separator), HEADER_ROWS):
                scores.append((header_score(row.cells), -row.number))  # noqa: PERF401
        return max(scores)

    first_line = text.partition("\n")[0]
    separator = max(",;\t|", key=lambda s: (fit(s), first_line.count(s)))
    certain = text.isascii() or encoding.lower().startswith("utf")
    rows = _tab_rows(path, text) if separator == "\t" else list(_records(path, text, separator))
    return [Sheet("", rows, "" if certain else encoding)]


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
            why = f"a cell is longer than the limit of {CELL_CHARACTERS:,} characters"
        else:
            why = 'a quote is not closed at the end of its cell. Write "" for a quote in a cell'
        raise ReqgraphError(f"{path}, line {line}: {why}.") from error


def _workbook(path: Path) -> list[Sheet]:
    data = io.BytesIO(read_bytes(path, MEGABYTES))
    try:
        unpacked = sum(member.file_size for member in zipfile.ZipFile(data).infolist())
        if unpacked > UNPACKED_MEGABYTES * 1_000_000:
            raise ReqgraphError(f"{path} unpacks to over the limit of {UNPACKED_MEGABYTES:,} MB.")
        data.seek(0)
        book = CalamineWorkbook.from_filelike(data)
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise ReqgraphError(f"{path} is damaged, locked or no xlsx workbook: {error}.") from error
    return [
        Sheet(
            name,
            [
                Row(number, cells)
                for number, values in enumerate(grid, 1)
                if any(cells := [_clean(_shown(value)) for value in values])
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
    return cell.replace("\r\n", "\n").strip()
