"""One source file, read into its classes and their words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import cast

from reqgraph.loaders.code import comments
from reqgraph.loaders.code.languages import Language
from reqgraph.loaders.code.outline import MOST_PARTS, Name, Reference, Scope, Unit, outline, placed
from reqgraph.loaders.code.syntax import Import, Span, Syntax
from reqgraph.ontology.document import Field

_LONGEST_STRING = 200
_LETTER = re.compile(r"[^\W\d_]")
_ESCAPE = re.compile(r'\\[nrt]|^@"|"$')
_BLANK = re.compile(rb"\s*")
_PROSE = ("comment", "docstring")
_DECLARED = {"class", "function", "private", "method", "attribute", "variable"}
_FIELD = {"function": "method", "private": "method", "generic": "type", "name": "access"}
_REFERRING = {"name", "type", "call", "inheritance"}
_GIVEN_BY_SCOPE = {
    ("type", "inheritance"),
    *(("name", scope) for scope in ("inheritance", "type", "call", "method")),
}


@dataclass(eq=False)
class SourceFile:
    """`units` starts with the file's own. `functions` says of each whether others can call it."""

    path: PurePosixPath
    language: Language
    test: bool
    isolated: bool
    imports: list[Import]
    units: list[Unit]
    functions: dict[tuple[Name, str], bool] = field(default_factory=dict)
    generics: set[str] = field(default_factory=set)

    @cached_property
    def module(self) -> Name:
        return module_name(self.path, self.language)

    @cached_property
    def folder(self) -> Name:
        return self.path.parts[:-1]


def read_units(path: PurePosixPath, language: Language, syntax: Syntax, test: bool) -> SourceFile:
    package = tuple(filter(None, syntax.package.split(".")))
    if language.imports == "module":
        package = module_name(path, language)
    size = len(syntax.data)
    whole = Unit(str(path), package, end_line=syntax.line(max(size - 1, 0)), extents=[(0, size)])
    words = _with_comments_joined(syntax)
    above = [word for word in words if word.kind == "comment" and _starts_line(word, syntax)]
    units, scopes = outline(syntax, whole, above)
    whole.package = package or next((scope.package for scope in scopes if scope.package), ())
    for unit in units:
        if unit.package:
            unit.add("package", ".".join(unit.package), unit.line)
    file = SourceFile(path, language, test, syntax.isolated, syntax.imports, units)
    _read_words(file, syntax, list(placed(words, scopes)))
    for unit in units:
        unit.references = dict.fromkeys(_outward(file, unit))
    return file


def module_name(path: PurePosixPath, language: Language) -> Name:
    return path.parent.parts if path.stem == language.index else (*path.parent.parts, path.stem)


def _outward(file: SourceFile, unit: Unit) -> Iterator[Reference]:
    """The references that can mean another unit, now that all of this one's names are known."""
    for role, name, package, _ in unit.references:
        head, is_value = name[0], role in ("call", "access")
        if not (head in file.generics or (is_value and unit.declares(head, "local", "parameter"))):
            member = unit.declares(head, "attribute", "method" if unit.inner else "attribute")
            yield Reference(role, name, package, is_value and member)


def _read_words(file: SourceFile, syntax: Syntax, words: list[tuple[Span, Scope]]) -> None:
    head = next((word.start for word, _ in words if word.kind in _DECLARED), len(syntax.data))
    noise = set(file.language.noise.split())
    selectors = tuple(file.language.selectors.encode().split())
    chain: Name = ()
    data, edges = syntax.data, [0, *(edge for word, _ in words for edge in word[:2])]
    gaps = [data[a:b].strip() for a, b in zip(edges[::2], [*edges[1::2], 0], strict=True)]
    for ((start, end, kind, _), scope), (gap, after) in zip(words, pairwise(gaps), strict=True):
        unit, text, line = scope.unit, data[start:end].decode(errors="replace"), syntax.line(start)
        if kind in _PROSE:
            _read_comment(unit, text, line, start < head)
        elif kind == "string":
            text = " ".join(_ESCAPE.sub(" ", text).split())[:_LONGEST_STRING]
            if scope.kind != "skip" and _LETTER.search(text):
                unit.add("string", text, line)
        elif kind not in ("skip", "package") and scope.kind != "skip" and text not in noise:
            chain = _chained(chain, gap, text, selectors)
            _read_name(file, kind, scope, text, line, chain, after in (b".", b"::"))
            continue
        chain = ()


def _chained(chain: Name, gap: bytes, name: str, selectors: tuple[bytes, ...]) -> Name:
    """`a.b.c` up to this name, or nothing for a member of a value, as in `f().c`."""
    if gap in (b".", b"::"):
        return (*chain, name)[:MOST_PARTS] if chain else ()
    return () if gap.endswith(selectors) and not gap.endswith(b"..") else (name,)


def _read_name(
    file: SourceFile, kind: str, scope: Scope, text: str, line: int, chain: Name, qualifies: bool
) -> None:
    unit = scope.unit
    if kind == "generic":
        file.generics.add(text)
    elif kind in ("function", "private") and scope.kind in ("file", "define.package"):
        file.functions[scope.package, text] = kind == "function"
    elif kind == "access":
        chain = ()
    elif kind == "variable":
        kind = scope.kind if scope.kind in ("parameter", "local") else "attribute"
    elif (kind, scope.kind) in _GIVEN_BY_SCOPE and not qualifies:
        kind = scope.kind
    role = cast(Field, _FIELD.get(kind, kind))
    if not (role == "access" and len(chain) == 1 and unit.declares(text, "local", "parameter")):
        unit.add(role, text, line)
    if chain and not qualifies and (len(chain) > 1 or kind in _REFERRING):
        unit.references[Reference(role, chain, scope.package)] = None


def _read_comment(unit: Unit, text: str, line: int, in_header: bool) -> None:
    lines = comments.prose(text)
    kept = comments.without_licence(lines) if in_header else lines
    for key in comments.keys(lines, line):
        known = unit.keys.get(key.text)
        if (key.marked or kept[key.line - line]) and (not known or key.marked > known.marked):
            unit.keys[key.text] = key
    if _LETTER.search(text := " ".join(" ".join(kept).split())):
        unit.add("comment", text, line + next(at for at, words in enumerate(kept) if words))


def _with_comments_joined(syntax: Syntax) -> list[Span]:
    """One-line comments that fill consecutive lines are one comment."""
    words: list[Span] = []
    joinable = False
    for word in syntax.words:
        one_line = word.kind == "comment" and syntax.line(word.start) == syntax.line(word.end)
        follows = joinable and syntax.line(words[-1].end) + 1 == syntax.line(word.start)
        joinable = one_line and _starts_line(word, syntax)
        if follows and joinable and syntax.data[words[-1].end : word.start].isspace():
            word = words.pop()._replace(end=word.end)
        words.append(word)
    return words


def _starts_line(word: Span, syntax: Syntax) -> bool:
    start = syntax.line_starts[syntax.line(word.start) - 1]
    return bool(_BLANK.fullmatch(syntax.data, start, word.start))
