"""What a language's query finds in a file. Positions count bytes of UTF-8.

A query speaks in these captures:

- `@class`, `@method`, `@call` and the other fields of a document: a word of that field.
- `@name`: any identifier. Its surroundings give its field, so no word is lost in broken code.
- `@variable`: an attribute, a parameter or a local, as its surroundings say.
- `@function`: a method that other files can call if it is in no class; `@private`: they cannot.
- `@generic`: a type name that this file gives its own meaning.
- `@comment`, `@docstring`, `@string`; `@unparsed` is split into words; `@skip` is no word.
- `@in.FIELD`, `@in.skip`: the surroundings of the words inside.
- `@define.class` with `@class`, `@define.package` with `@package`, and `@define.member` with
  `@_owner` for a method written outside its class. `@package` alone holds for the whole file.
- `@import.module` with `@import.name` and `@import.alias` where given; `@import.symbol` for an
  import known by its last word; `@import.all` for one that brings in every name.
- `@isolated`: the file shares names with other packages only through imports.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node, Parser, Query, QueryCursor

from reqgraph.loaders.code.languages import Language, grammar_and_query

# Where captures compete for a word, the earlier one wins.
_WORDS = """skip package class private function method generic attribute parameter local variable
    call access type name docstring comment string"""
_RANK = {kind: rank for rank, kind in enumerate(_WORDS.split())}
# A query's time grows with the square of the tree's depth, so it runs on this many levels at once.
_LAYER = 400
_PIECE = re.compile(
    rb'(?P<comment>//.*)|"(?P<string>(?:[^"\\\n]|\\.)*+)"'
    rb"|\b(?P<call>[A-Za-z_]\w*+)(?=\()|\b(?P<name>[A-Za-z_]\w*)"
)


class Span(NamedTuple):
    start: int
    end: int
    kind: str
    name: str = ""


class Import(NamedTuple):
    """`name` is what is taken from `module`, `alias` what the importing file calls it."""

    kind: str
    module: str
    name: str
    alias: str


@dataclass
class Syntax:
    data: bytes
    root: Node
    line_starts: list[int]
    words: list[Span] = field(default_factory=list)
    regions: list[Span] = field(default_factory=list)
    definitions: dict[int, Span] = field(default_factory=dict)
    imports: list[Import] = field(default_factory=list)
    package: str = ""
    isolated: bool = False

    def line(self, position: int) -> int:
        return bisect_right(self.line_starts, position)

    def text(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")


def parse(text: str, language: Language) -> Syntax:
    grammar, query = grammar_and_query(language)
    data = text.encode(errors="replace")
    legible = re.sub(language.illegible.encode(), _blanked, data) if language.illegible else data
    root = Parser(grammar).parse(legible).root_node
    syntax = Syntax(data, root, [0, *(match.end() for match in re.finditer(b"\n", data))])
    words: dict[int, tuple[int, int, str, str]] = {}
    for captures in _matches(query, root):
        for kind, nodes in captures.items():
            start, end = nodes[0].byte_range
            if kind not in _RANK:
                _note(syntax, Span(start, end, kind), captures)
            elif start < end and (start not in words or _RANK[kind] < _RANK[words[start][2]]):
                words[start] = start, end, kind, ""
    words = {word.start: word for word in syntax.words} | words
    syntax.words = [Span._make(words[start]) for start in sorted(words)]
    return syntax


def _matches(query: Query, root: Node) -> Iterator[dict[str, list[Node]]]:
    waiting = [(root, 0)]
    while waiting:
        node, depth = waiting.pop()
        if depth == 0:
            cursor = QueryCursor(query)
            cursor.set_max_start_depth(_LAYER - 1)
            yield from (captures for _, captures in cursor.matches(node))
        deep = [child for child in node.children if child.descendant_count >= _LAYER - depth]
        waiting += [(child, (depth + 1) % _LAYER) for child in deep]


def _blanked(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def _note(syntax: Syntax, span: Span, captures: dict[str, list[Node]]) -> None:
    def text(capture: str) -> str:
        return syntax.text(*captures[capture][0].byte_range) if capture in captures else ""

    group, _, kind = span.kind.partition(".")
    if group == "in":
        syntax.regions.append(Span(span.start, span.end, kind))
        if "package" in captures and "define.package" not in captures:
            syntax.package = syntax.package or ".".join(words_of(text("package")))
    elif group == "define":
        named = kind if kind in captures else "_owner"
        at = captures[named][0].start_byte
        # A definition matches again with its decorators, `export` or `template`: the widest wins.
        span = span._replace(name=".".join(words_of(text(named))))
        syntax.definitions[at] = min(span, syntax.definitions.get(at, span))
    elif group == "import" and kind not in ("name", "alias"):
        syntax.imports.append(
            Import(kind, text(span.kind), text("import.name"), text("import.alias"))
        )
    elif group == "isolated":
        syntax.isolated = True
    elif group == "unparsed":
        syntax.words += _unparsed_words(captures[group][0], syntax.data)


def _unparsed_words(node: Node, data: bytes) -> Iterator[Span]:
    """The words in those parts of the node that none of its children covers."""
    inside = [edge for child in node.children for edge in child.byte_range]
    edges = [node.start_byte, *inside, node.end_byte]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for piece in _PIECE.finditer(data, start, end):
            yield Span(*piece.span(str(piece.lastgroup)), str(piece.lastgroup))


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`*shop::Box<T>::add` is shop, Box, add."""
    return tuple(re.findall(r"[\w$]+", re.sub(r"<[^:]*>?|\[.*", " ", name)))
