"""Which class, or else the file, each stretch of a file belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reqgraph.loaders.code.comments import Key
from reqgraph.loaders.code.syntax import Span, Syntax
from reqgraph.ontology.document import Field

Name = tuple[str, ...]

# Far beyond written code. Deeper classes stay part of the outer one, or their names would grow
# with the square of the file.
MOST_PARTS = 24
_LINE_END = re.compile(rb"[ \t]*\n")


class Reference(NamedTuple):
    """A name as the code qualifies it, and the package that it is written in. `member`: it is a
    value, and starts with the name of one of its unit's own members."""

    field: Field
    name: Name
    package: Name
    member: bool = False


@dataclass(eq=False)
class Unit:
    """A class or a file. `inner` is a class's name within its package; a file has none."""

    id: str
    package: Name
    inner: Name = ()
    line: int = 1
    end_line: int = 1
    extents: list[tuple[int, int]] = field(default_factory=list)
    entries: dict[tuple[Field, str], list[int]] = field(default_factory=dict)
    references: dict[Reference, None] = field(default_factory=dict)
    keys: dict[str, Key] = field(default_factory=dict)

    def add(self, kind: Field, text: str, line: int) -> None:
        self.entries.setdefault((kind, text), [line, 0])[1] += 1

    def declares(self, name: str, first: Field, second: Field) -> bool:
        return (first, name) in self.entries or (second, name) in self.entries


class Scope(NamedTuple):
    start: int
    end: int
    kind: str
    unit: Unit
    package: Name


def outline(syntax: Syntax, file: Unit, comments: list[Span]) -> tuple[list[Unit], list[Scope]]:
    """The file's units, itself first, and its scopes, outer before inner."""
    units = {file.id: file}
    scopes = [Scope(0, len(syntax.data) + 1, "file", file, file.package)]
    definitions = list(syntax.definitions.values())
    # The first pass only finds the classes, since a Go method may stand above its type.
    for regions in (definitions, definitions + syntax.regions):
        stack, scopes = scopes[:1], scopes[:1]
        above = _comments_above(syntax, comments)
        for unit in list(units.values())[1:]:
            unit.extents.clear()
        for region in sorted(
            regions, key=lambda span: (span.start, -span.end, span.kind != "type")
        ):
            while stack[-1].end <= region.start:
                stack.pop()
            outer = stack[-1]
            scope = _scope(region, outer, units, syntax)
            if scope.unit is not outer.unit:
                start = max(above.pop(syntax.line(region.start), region.start), outer.start)
                scope = scope._replace(start=start)
                scope.unit.extents.append((start, region.end))
            stack.append(scope)
            scopes.append(scope)
    return list(units.values()), sorted(scopes, key=lambda scope: (scope.start, -scope.end))


def _comments_above(syntax: Syntax, comments: list[Span]) -> dict[int, int]:
    """For each line that has comments directly above or before it, where those start."""
    above: dict[int, int] = {}
    for comment in comments:
        start = above.pop(syntax.line(comment.start), comment.start)
        ends_line = _LINE_END.match(syntax.data, comment.end)
        above[syntax.line(comment.end) + bool(ends_line)] = start
    return above


def _scope(region: Span, outer: Scope, units: dict[str, Unit], syntax: Syntax) -> Scope:
    unit, package, name = outer.unit, outer.package, tuple(region.name.split("."))
    if not region.name or len(package + unit.inner + name) > MOST_PARTS:
        pass
    elif region.kind == "define.package":
        package += name
    elif region.kind == "define.member":
        owners = (".".join(package + name[:size]) for size in range(len(name), 0, -1))
        unit = next((units[owner] for owner in owners if owner in units), unit)
    else:
        inner, lines = unit.inner + name, (syntax.line(region.start), syntax.line(region.end - 1))
        key = ".".join(package + inner)
        unit = units.setdefault(key, Unit(key, package, inner, *lines))
    return Scope(region.start, region.end, region.kind, unit, package)


def placed(words: Iterable[Span], scopes: list[Scope]) -> Iterator[tuple[Span, Scope]]:
    """Each word with the innermost scope around it."""
    waiting, stack = scopes[::-1], []
    for word in words:
        while waiting and waiting[-1].start <= word.start:
            stack.append(waiting.pop())
        while stack[-1].end <= word.start:
            stack.pop()
        yield word, stack[-1]
