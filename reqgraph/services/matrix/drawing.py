"""The matrix as SVG. The grid is one pattern, so an empty cell costs nothing."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from unicodedata import east_asian_width

from reqgraph.services.drawings import xml
from reqgraph.services.matrix.matrix import FAMILIES, Matrix

CELL, GAP, LETTER, LEGEND_WIDTH, LEGEND_HEIGHT = 16, 12, 7.3, 780, 104
KEY_LETTERS, TIP_LETTERS = 40, 400
STYLE = (
    ".matrix{background:var(--panel,#fff)}"
    ".matrix text{font:12px monospace;fill:var(--ink,#1f2933)}.matrix .key{text-anchor:end}"
    ".matrix .echo{font-size:10px;fill:var(--soft,#616e7c);stroke:var(--panel,#fff);"
    "stroke-width:3;paint-order:stroke}"
    ".matrix .rule{stroke:var(--line,#d9dee3)}.matrix .self{fill:var(--edge,#bcc4cc)}"
    ".matrix .cluster{fill:#4a90d914;stroke:var(--ink,#1f2933)}"
    ".matrix use{fill:currentColor;stroke:currentColor;stroke-width:1.4}"
    ".matrix use.proposed{fill:var(--panel,#fff)}.matrix .dependsOn{color:var(--accent,#0b5394)}"
    ".matrix .refines{color:var(--good,#1b7a43)}.matrix .conflictsWith{color:var(--bad,#b3261e)}"
)
HEAD = (
    f"<style>{STYLE}</style>"
    '<defs><path id="dependsOn" d="M4 4h8v8H4z"/><path id="refines" d="M8 4l4.5 8h-9z"/>'
    '<path id="conflictsWith" d="M8 3l5 5-5 5-5-5z"/>'
    '<circle id="suspect" cx="8" cy="8" r="7.5" fill="#ffd966" stroke="#1f2933"/>'
    f'<pattern id="grid" width="{CELL}" height="{CELL}" patternUnits="userSpaceOnUse">'
    f'<path d="M0 {CELL}V0H{CELL}" fill="none" class="rule"/></pattern></defs>'
)


def matrix_svg(matrix: Matrix) -> bytes:
    keys = [_key(row.name, place) for place, row in enumerate(matrix.rows)]
    margin, side = GAP + round(LETTER * max(map(_width, keys))), CELL * len(keys)
    left, top = GAP + margin, LEGEND_HEIGHT + margin
    width, height = max(left + side + margin, LEGEND_WIDTH), top + side + GAP
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" class="matrix">{HEAD}',
        *_legend(matrix),
        f'<g transform="translate({left} {top})">',
        f'<rect width="{side}" height="{side}" fill="url(#grid)" class="rule"/>',
        *_frame(matrix, keys),
        *_marks(matrix),
        "</g></svg>\n",
    ]
    return "\n".join(parts).encode()


def _legend(matrix: Matrix) -> Iterator[str]:
    lines = (
        f"A row depends on its marked columns. Requirements: {len(matrix.rows):,} shown, "
        f"{matrix.unlinked:,} with no such link left out.",
        "An outline is a cluster. A mark above the diagonal shows a cycle:",
        "of requirements if it is inside an outline, and of clusters if it is outside.",
    )
    for number, line in enumerate(lines):
        yield f'<text x="{GAP}" y="{22 + 18 * number}">{line}</text>'
    names = ("depends on", "refines", "conflicts with")
    entries = [(_shape(family), name) for family, name in zip(FAMILIES, names, strict=True)]
    if any(mark.status == "proposed" for mark in matrix.marks):
        entries.append((_shape("dependsOn", proposed=True), "hollow: only proposed"))
    entries.append((_shape("dependsOn", suspect=True), "ringed: suspect"))
    x = GAP
    for shape, name in entries:
        yield f'<g transform="translate({x} 70)">{shape}<text x="20" y="12">{name}</text></g>'
        x += 40 + round(LETTER * len(name))


def _frame(matrix: Matrix, keys: list[str]) -> Iterator[str]:
    at = 0
    for size in Counter(row.cluster for row in matrix.rows).values():
        side = CELL * size
        yield f'<rect class="cluster" x="{at}" y="{at}" width="{side}" height="{side}"/>'
        at += side
    for place, (row, key) in enumerate(zip(matrix.rows, map(xml, keys), strict=True)):
        at = CELL * place
        text = row.text[:TIP_LETTERS] + "…" * (len(row.text) > TIP_LETTERS)
        # The key is repeated on the diagonal, since a large matrix scrolls its edges away.
        yield (
            f"<g><title>{xml(row.name)} (cluster {row.cluster}): {xml(text)}</title>"
            f'<text class="key" x="-5" y="{at + 12}">{key}</text>'
            f'<text transform="rotate(-90)" x="5" y="{at + 12}">{key}</text>'
            f'<path d="M{at} {at}h{CELL}v{CELL}h-{CELL}z" class="self"/>'
            f'<text class="echo" x="{at + CELL + 3}" y="{at + 12}">{key}</text></g>'
        )


def _marks(matrix: Matrix) -> Iterator[str]:
    """Links that share a cell share its width."""
    for (row, column), cell in groupby(matrix.marks, lambda mark: (mark.row, mark.column)):
        marks = list(cell)
        for number, mark in enumerate(marks):
            x = round(CELL * (column + number / len(marks)))
            narrow = f" scale({1 / len(marks):.2f} 1)" * (len(marks) > 1)
            tip = f"{matrix.rows[row].name} {mark.relation} {matrix.rows[column].name}"
            state = mark.status + ", suspect" * mark.suspect
            yield (
                f'<g class="mark" transform="translate({x} {CELL * row}){narrow}">'
                f"<title>{xml(tip)} ({state}; link {mark.id})</title>"
                f"{_shape(mark.family, proposed=mark.status == 'proposed', suspect=mark.suspect)}"
                "</g>"
            )


def _shape(family: str, *, proposed: bool = False, suspect: bool = False) -> str:
    ring = '<use href="#suspect"/>' * suspect
    return f'{ring}<use href="#{family}" class="{family}{" proposed" * proposed}"/>'


def _key(name: str, place: int) -> str:
    """Names that are cut may look alike, so they get their row's number."""
    return name if len(name) <= KEY_LETTERS else f"…{name[-KEY_LETTERS:]} ({place + 1})"


def _width(text: str) -> int:
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)
