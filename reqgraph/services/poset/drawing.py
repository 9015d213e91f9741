"""A poset as SVG: shared code at the top, each requirement under all of its code."""

from collections import defaultdict
from statistics import mean
from typing import NamedTuple

from reqgraph.kg.store import Graph
from reqgraph.ontology.batch import Batch, Claim, Node
from reqgraph.services.drawings import xml

WIDTH, LINE, GAP, LEVEL_GAP, PADDING = 210, 16, 14, 56, 8
LISTED, LETTERS, SCREEN = 6, 27, 1130
STYLE = (
    ".poset{background:var(--panel,#fff)}.poset text{font:12px monospace;fill:var(--ink,#1f2933)}"
    ".poset .code{fill:var(--accent,#0b5394)}.poset .head{fill:var(--soft,#52606d)}"
    ".poset rect{fill:var(--wash,#f5f7fa);stroke:var(--edge,#7b8794)}"
    ".poset path{fill:none;stroke:var(--edge,#9aa5b1)}"
)

Corners = dict[str, tuple[int, int]]


class Line(NamedTuple):
    style: str
    text: str
    tip: str


def draw_poset(graph: Graph, method: str) -> str | None:
    """None if no poset by this method is stored."""
    found = [node for node in graph.nodes(kinds=["Concept"]) if node.text("method") == method]
    links = graph.links(touching=[concept.uri for concept in found])
    return poset_svg(graph, Batch(found, [Claim(*link[1:4]) for link in links]))


def poset_svg(graph: Graph, poset: Batch) -> str | None:
    if not poset.nodes:
        return None
    concepts = sorted(poset.nodes, key=lambda node: int(node.id.rpartition("-")[2]))
    method = concepts[0].text("method")
    ends = {n.uri: n for n in graph.nodes(uris={link.target for link in poset.links}, retired=None)}
    parents, members = defaultdict(list), defaultdict(list)
    for link in poset.links:
        if link.relation == "subConceptOf":
            parents[link.source].append(link.target)
        else:
            members[link.source].append(ends[link.target])
    boxes = {concept.uri: _lines(concept, members[concept.uri]) for concept in concepts}
    heights = {uri: LINE * len(lines) + PADDING for uri, lines in boxes.items()}
    corners = _layout(heights, parents)
    shapes = []
    for uri, (x, y) in corners.items():
        for parent in parents[uri]:
            top_x, top_y = corners[parent][0] + WIDTH // 2, corners[parent][1] + heights[parent]
            bend, middle = y - LEVEL_GAP // 2, x + WIDTH // 2
            shapes.append(
                f'<path d="M{top_x} {top_y}C{top_x} {bend} {middle} {bend} {middle} {y}"/>'
            )
    for uri, (x, y) in corners.items():
        shapes.append(f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{heights[uri]}" rx="5"/>')
        for number, line in enumerate(boxes[uri], 1):
            shown = line.text if len(line.text) <= LETTERS else line.text[: LETTERS - 1] + "…"
            shapes.append(
                f'<text class="{line.style}" x="{x + PADDING}" y="{y + number * LINE}">'
                f"<title>{xml(line.tip)}</title>{xml(shown)}</text>"
            )
    origin = (
        "declared and approved links" if method == "approved" else f"unconfirmed {method} proposals"
    )
    width = max(max(x for x, _ in corners.values()) + WIDTH + GAP, 760)
    height = max(y + heights[uri] for uri, (_, y) in corners.items()) + GAP
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'class="poset"><style>{STYLE}</style>\n<text x="{GAP}" y="22">Over {origin}. '
        'A requirement has the <tspan class="code">code</tspan> in its box and above it.</text>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _lines(concept: Node, members: list[Node]) -> list[Line]:
    ordered = sorted(members, key=lambda node: node.id)
    code = [Line("code", node.text("name"), node.id) for node in ordered if node.text("path")]
    requirements = [
        Line("requirement", f"{node.id} {node.text('title')}".strip(), node.text("text"))
        for node in ordered
        if not node.text("path")
    ]
    lines = [Line("head", concept.id, concept.id)]
    for group in (code, requirements):
        lines += group[:LISTED]
        if rest := group[LISTED:]:
            lines.append(Line("head", f"and {len(rest)} more", ", ".join(r.text for r in rest)))
    return lines


def _layout(heights: dict[str, int], parents: dict[str, list[str]]) -> Corners:
    """Unconnected groups of boxes stand side by side, in rows that fit a screen."""
    groups = {uri: [uri] for uri in heights}
    for uri in heights:
        for parent in parents[uri]:
            if groups[parent] is not groups[uri]:
                groups[parent].extend(groups[uri])
                groups.update(dict.fromkeys(groups[uri], groups[parent]))
    order = {uri: place for place, uri in enumerate(heights)}
    distinct = (group for uri, group in groups.items() if uri == group[0])
    corners: Corners = {}
    left, top, bottom = GAP, 40, 0
    for group in sorted(distinct, key=len, reverse=True):
        placed = _levels(sorted(group, key=order.__getitem__), heights, parents)
        width = max(x for x, _ in placed.values()) + WIDTH + GAP
        if left > GAP and left + width > SCREEN:
            left, top = GAP, bottom + 2 * GAP
        corners |= {uri: (left + x, top + y) for uri, (x, y) in placed.items()}
        left, bottom = left + width, max(bottom, *(corners[u][1] + heights[u] for u in group))
    return corners


def _levels(group: list[str], heights: dict[str, int], parents: dict[str, list[str]]) -> Corners:
    """Each box one level under its lowest parent, as near its parents' middle as it fits."""
    depths: dict[str, int] = {}
    levels = defaultdict(list)
    for uri in group:
        depths[uri] = 1 + max((depths[parent] for parent in parents[uri]), default=-1)
        levels[depths[uri]].append(uri)
    corners: Corners = {}
    y = 0
    for _, level in sorted(levels.items()):
        wishes = {uri: mean([corners[p][0] for p in parents[uri]] or [0]) for uri in level}
        x = 0
        for uri in sorted(level, key=wishes.__getitem__):
            x = max(x, int(wishes[uri]))
            corners[uri] = (x, y)
            x += WIDTH + GAP
        y += max(heights[uri] for uri in level) + LEVEL_GAP
    return corners
