"""A link as a person needs to see it to decide: both ends, with the evidence marked in them."""

import re
from pathlib import Path
from typing import NamedTuple

import Stemmer

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Decision, histories
from reqgraph.kg.links import Link, basis_of
from reqgraph.kg.store import Graph, ends_of, schema_of
from reqgraph.loaders.files import read_text
from reqgraph.ontology.batch import Node
from reqgraph.ontology.document import unpack
from reqgraph.project.sources.versions import Run
from reqgraph.project.views.records import find_links, words_since

Marked = list[tuple[str, bool]]
AROUND, WHOLE = 3, 32  # lines shown around a cited one, and in a unit that is shown whole
LONGEST_LINE, LONGEST_TEXT, SOURCE_MEGABYTES = 300, 20_000, 2


class Line(NamedTuple):
    number: int
    text: Marked
    cited: bool


class Code(NamedTuple):
    """Where the file cannot be read, the lines are an `outline` of the names and comments."""

    lines: list[Line]
    outline: bool


class Side(NamedTuple):
    """`difference` is from the text that a suspect link was made on, where that is known."""

    node: Node
    title: Marked
    text: Marked
    code: Code | None
    changed: bool
    difference: list[Run]


class Case(NamedTuple):
    """`others` are the relations that the ends allow instead. The first may turn it round."""

    link: Link
    source: Side
    target: Side
    reasons: list[str]
    history: list[Decision]
    basis: str
    others: list[str]


def case(graph: Graph, root: Path, link_id: str) -> Case:
    (link,) = find_links(graph, [link_id])
    ends = ends_of(graph, [link], brief=False)
    source, target = ends[link.source], ends[link.target]
    stated = [f"stated in {at or name}" for name, at in link.stated_in.items()]
    reasons = re.findall(r'(?:[^;"]|"[^"]*"?)+', link.evidence) or stated
    quoted = _quoted(link.evidence)
    basis = basis_of(source, target)
    then = ((link.suspect and (link.basis or link.stated_basis)) or basis).split("/")

    others = [name for name in relations_from(graph, source, target) if name != link.relation]
    turned = schema_of(graph).relations[link.relation].inverse

    def side(node: Node, digest: str) -> Side:
        changed, code = digest != node.digest, None
        if "path" in node.properties:
            cited = re.findall(r"\(line (\d+)\)", link.evidence)
            cited += re.findall(rf"{re.escape(node.part)}:(\d+)", " ".join(stated))
            code = code_of(graph, root, node, set(map(int, cited)), quoted)
        return Side(
            node,
            _marked(node.text("title") or node.text("name"), quoted),
            _marked(node.text("text")[:LONGEST_TEXT], quoted),
            code,
            changed,
            words_since(graph, node, digest),
        )

    return Case(
        link,
        side(source, then[0]),
        side(target, then[1]),
        reasons=[reason.strip() for reason in reasons],
        history=histories(graph, [link.id])[link.id],
        basis=basis,
        others=sorted(others, key=lambda name: name != turned),
    )


def relations_from(graph: Graph, source: Node, target: Node | None = None) -> list[str]:
    """What a person can state of `source`, with `target` or with anything."""
    schema = schema_of(graph)
    rules = {name: schema.relations[name] for name in schema.below("traceRelation")}
    readings = [(name, rule.ends) for name, rule in rules.items()]
    readings += [
        (r.inverse, frozenset((b, a) for a, b in r.ends)) for r in rules.values() if r.inverse
    ]
    return [
        name
        for name, ends in readings
        if any(near == source.kind and (not target or far == target.kind) for near, far in ends)
    ]


def code_of(
    graph: Graph, root: Path, unit: Node, cited: set[int], quoted: re.Pattern[str] | None = None
) -> Code:
    """As the file is now. Only a file that an import of code has read is ever opened."""
    first, last = (int(unit.properties.get(name, 1)) for name in ("line", "endLine"))
    lines = dict(enumerate(re.split(r"\r\n?|\n", _source_text(graph, root, unit)), 1))
    outline = len(lines) < last or not any(lines.values())
    if outline:
        entries = unpack(unit.text("document") or "[]")[::-1]
        told = ("class", "method", "comment")
        lines = {e.line: e.text for e in entries if e.field in told or e.line in cited}
    shown = {number + step for number in cited for step in range(-AROUND, AROUND + 1)}
    if not cited or outline or last - first <= WHOLE:
        shown.update(sorted(number for number in lines if number >= first)[:WHOLE])
    start, end = min({first, *cited}), max({last, *cited})
    return Code(
        [
            Line(number, _marked(lines[number][:LONGEST_LINE], quoted), number in cited)
            for number in sorted(shown & lines.keys())
            if start <= number <= end
        ],
        outline,
    )


def _source_text(graph: Graph, root: Path, unit: Node) -> str:
    for source in graph.nodes(kinds=["Source"], ids=[unit.source]):
        place = (root / source.text("location")).resolve()
        path = (place / unit.part).resolve() if place.is_dir() else place
        if source.text("kind") == "code" and path.is_relative_to(place) and path.is_file():
            try:
                return read_text(path, SOURCE_MEGABYTES)
            except ReqgraphError:
                break
    return ""


def _quoted(evidence: str) -> re.Pattern[str] | None:
    """What the evidence quotes: a phrase as it stands, and a word in any form or inside a name."""
    patterns = set()
    for quote in re.findall(r'"([^"]+)"', evidence):
        for words in filter(None, (re.findall(r"\w+", part) for part in quote.split("…"))):
            stem = Stemmer.Stemmer("english").stemWord(words[0].lower()).removesuffix("i")
            if len(words) == 1 and len(stem) > 3:
                # A stem need not begin its word: that of "savings" is "save".
                patterns.add(rf"(?i:{re.escape(words[0])}|{re.escape(stem)})[a-z]*")
            else:
                phrase = r"\W+".join(map(re.escape, words))
                patterns.add(rf"(?i:{phrase})s?(?![a-z])")
    longest = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern)))
    return re.compile(rf"((?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))(?:{longest}))") if longest else None


def _marked(text: str, quoted: re.Pattern[str] | None) -> Marked:
    parts = quoted.split(text) if quoted else [text]
    return [(part, place % 2 == 1) for place, part in enumerate(parts) if part]
