"""One source file in, its nodes and mentions out."""

import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.damage import first_error, refuse_unwritten
from reqgraph.loaders.code.languages import language_of
from reqgraph.loaders.code.outline import Unit
from reqgraph.loaders.code.parsed import MEGABYTES, Parsed
from reqgraph.loaders.code.surface import pack_references, pack_surface
from reqgraph.loaders.code.syntax import Syntax, parse
from reqgraph.loaders.code.testcode import is_test
from reqgraph.loaders.code.units import SourceFile, read_units
from reqgraph.loaders.code.walk import shown
from reqgraph.loaders.files import read_text
from reqgraph.ontology.batch import Mention, Node, Problem, Value, digest, node_uri
from reqgraph.ontology.document import Entry, pack


def parse_file(root: Path, name: str, source: str) -> Parsed:
    """`name` is the file's path within `root`."""
    try:
        file, syntax = _read(root, name)
    except ReqgraphError as error:
        return Parsed([Problem(shown(name), str(error).replace(str(root / name), "The file"))])
    problems = []
    if line := first_error(syntax, file.language):
        why = f"Syntax error at line {line}. What could be read of the file was kept."
        problems.append(Problem(shown(name), why))
    nodes = [_node(unit, file, syntax, source) for unit in file.units]
    mentions = [
        mention
        for unit, node in zip(file.units, nodes, strict=True)
        for mention in _mentions(unit, file, node.uri)
    ]
    manifest = file.language.manifest
    return Parsed(problems, nodes, mentions, manifest, pack_surface(file), pack_references(file))


def _read(root: Path, name: str) -> tuple[SourceFile, Syntax]:
    if os.fsencode(name) != shown(name).encode():
        raise ReqgraphError("The file's name is not UTF-8. Rename it.")
    path = PurePosixPath(shown(name))
    text = unicodedata.normalize("NFC", read_text(root / name, MEGABYTES))
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    refuse_unwritten(path, text)
    language = language_of(path, text)
    syntax = parse(text, language)
    test = is_test(root.name / path, language, syntax.imports)
    return read_units(path, language, syntax, test), syntax


def _node(unit: Unit, file: SourceFile, syntax: Syntax, source: str) -> Node:
    path = str(file.path)
    entries = (Entry(*key, line, times) for key, (line, times) in unit.entries.items())
    properties: dict[str, Value] = {
        "name": unit.inner[-1] if unit.inner else file.path.name,
        "path": path,
        "language": file.language.name,
        **({"package": ".".join(unit.package)} if unit.package else {}),
        "line": unit.line,
        "endLine": unit.end_line,
        "test": file.test,
        "document": pack(entries),
    }
    text = "".join(_meaning(syntax.text(*extent), file) for extent in unit.extents)
    kind = "CodeClass" if unit.inner else "CodeFile"
    uri = node_uri(source, path, unit.id)
    return Node(uri, kind, unit.id, source, path, digest(text), properties=properties)


def _meaning(text: str, file: SourceFile) -> str:
    """The text without spacing, but marked where meaningful indentation grows or shrinks."""
    if not file.language.indented:
        return "".join(text.split())
    depths, pieces = [0], []
    for line in text.split("\n"):
        if not (rest := line.lstrip()):
            continue
        depth = len(line) - len(rest)
        while depth < depths[-1]:
            pieces.append("<")
            depths.pop()
        if depth > depths[-1]:
            pieces.append(">")
            depths.append(depth)
        pieces.append(rest)
    return "".join("".join(pieces).split())


def _mentions(unit: Unit, file: SourceFile, uri: str) -> Iterator[Mention]:
    relation = "verifiedBy" if file.test else "implementedBy"
    for key in unit.keys.values():
        yield Mention(key.text, relation, uri, f"{file.path}:{key.line}", not key.marked)
