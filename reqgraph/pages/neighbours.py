"""A few items and their links as SVG, in columns from what asks for a thing to what builds it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from reqgraph.services.drawings import xml

WIDTH, HEIGHT, ROW, GAP, LETTERS = 232, 44, 54, 84, 29


class Box(NamedTuple):
    """`style` is a class name, such as the item's group. A box with no `uri` leads nowhere."""

    uri: str
    name: str
    caption: str
    style: str
    tip: str = ""


class Edge(NamedTuple):
    source: str
    target: str
    style: str
    tip: str


def draw(
    columns: Iterable[Sequence[Box]], edges: Iterable[Edge], href: Callable[[str], str | None]
) -> Markup:
    filled = [column for column in columns if column]
    height = ROW * max(map(len, filled))
    corners = [
        (box, place * (WIDTH + GAP) + 1, (height - ROW * len(column)) // 2 + ROW * row + 5)
        for place, column in enumerate(filled)
        for row, box in enumerate(column)
    ]
    lines = list(_lines(edges, {box.uri: (x, y + HEIGHT // 2) for box, x, y in corners}))
    width = len(filled) * (WIDTH + GAP) - GAP + 2
    width += GAP * any(reach > width for _, reach in lines)
    return Markup(
        f'<svg class="neighbours" width="{width}" viewBox="0 0 {width} {height}" role="group" '
        'aria-label="Linked items">'
        + "".join(line for line, _ in lines)
        + "".join(_box(box, x, y, href(box.uri) if box.uri else None) for box, x, y in corners)
        + "</svg>"
    )


def _lines(edges: Iterable[Edge], lefts: dict[str, tuple[int, int]]) -> Iterator[tuple[str, int]]:
    """Each with how far right it reaches. A link within a column is an arc beside it."""
    for edge in edges:
        if edge.source in lefts and edge.target in lefts:
            (x1, y1), (x2, y2) = sorted((lefts[edge.source], lefts[edge.target]))
            start, bend = x1 + WIDTH, GAP * 2 // 3
            end, turn = (start, start + bend) if x1 == x2 else (x2, x2 - bend)
            path = f"M{start} {y1}C{start + bend} {y1} {turn} {y2} {end} {y2}"
            title = f"<title>{xml(edge.tip)}</title>"
            yield f'<path class="{edge.style}" d="{path}">{title}</path>', turn


def _box(box: Box, x: int, y: int, address: str | None) -> str:
    shape = (
        f'<g class="{box.style}" transform="translate({x} {y})"><title>{xml(box.tip[:400])}</title>'
        f'<rect width="{WIDTH}" height="{HEIGHT}" rx="7"/>'
        f'<text class="caption" x="10" y="17">{_cut(box.caption, LETTERS + 7)}</text>'
        f'<text x="10" y="34">{_cut(box.name, LETTERS)}</text></g>'
    )
    return f'<a href="{xml(address)}">{shape}</a>' if address else shape


def _cut(text: str, letters: int) -> str:
    return xml(text if len(text) <= letters else text[: letters - 1] + "…")
