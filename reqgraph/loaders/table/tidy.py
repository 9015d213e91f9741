"""Undoing, in place, what exporting tools do to cells."""

import re
from collections.abc import Collection, Sequence

from reqgraph.loaders.fields import fold
from reqgraph.loaders.table.header import Header
from reqgraph.loaders.table.sheets import Row

HTML = re.compile(r"(?i)</(div|p|span|li|[abiu]|td|h\d)>|<br ?/?>|<img |&(amp|lt|gt|nbsp|quot);")


def tidy(header: Header, rows: Sequence[Row], levels: Collection[int]) -> None:
    headings = header.row.cells
    # Of columns with one heading, the first filled one counts.
    for at in [at for at in header.fields.values() if at not in levels]:
        for other, heading in enumerate(headings):
            if other != at and heading == headings[at]:
                for _, cells in rows:
                    if not cells[at]:
                        cells[at], cells[other] = cells[other], ""
    if "workitemtype" in map(fold, headings):  # Azure DevOps writes long fields as HTML
        from reqgraph.loaders.rich_text import html_text

        for _, cells in rows:
            cells[:] = [html_text(cell) if HTML.search(cell) else cell for cell in cells]
