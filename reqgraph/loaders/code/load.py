"""A source tree in, a Batch out."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.damage import first_error, refuse_unwritten
from reqgraph.loaders.code.languages import language_of, languages
from reqgraph.loaders.code.links import links
from reqgraph.loaders.code.outline import Unit
from reqgraph.loaders.code.syntax import Syntax, parse
from reqgraph.loaders.code.testcode import is_test
from reqgraph.loaders.code.units import SourceFile, read_units
from reqgraph.loaders.code.walk import Listing, list_sources, shown
from reqgraph.loaders.files import read_text
from reqgraph.ontology.batch import Batch, Claim, Mention, Node, Problem, Value, digest, node_uri
from reqgraph.ontology.document import Entry, pack
from reqgraph.progress import Progress, silent

MEGABYTES = 2


def load_code(path: Path, source: str, progress: Progress = silent) -> Batch:
    """The files and classes of a folder or of one source file, and the links between them."""
    listing = list_sources(path)
    if not listing.sources:
        names = ", ".join(dict.fromkeys(language.name for language in languages()))
        raise ReqgraphError(
            f"No source code was found in {path}. The languages read are {names}. "
            "To import tables or documents, name the files."
        )
    batch = Batch(problems=listing.problems, read=len(listing.sources))
    files: list[SourceFile] = []
    uris: dict[Unit, str] = {}
    for done, found in enumerate(listing.sources, 1):
        where = shown(found, listing.root)
        try:
            file, syntax = _read(found, listing.root)
        except ReqgraphError as error:
            batch.problems.append(Problem(where, str(error).replace(str(found), "The file")))
        else:
            files.append(file)
            if line := first_error(syntax, file.language):
                why = f"Syntax error at line {line}. What could be read of the file was kept."
                batch.problems.append(Problem(where, why))
            for unit in file.units:
                batch.nodes.append(_node(unit, file, syntax, source))
                uris[unit] = batch.nodes[-1].uri
                batch.mentions += _mentions(unit, file, uris[unit])
        progress("Reading code", done, len(listing.sources))
    batch.links = [Claim(uris[a], name, uris[b]) for a, name, b in links(files, listing.root)]
    batch.notes.append(_summary(files, listing))
    return batch


def _read(found: Path, root: Path) -> tuple[SourceFile, Syntax]:
    path = PurePosixPath(shown(found, root))
    if os.fsencode(found.relative_to(root).as_posix()) != str(path).encode():
        raise ReqgraphError("The file's name is not UTF-8. Rename it.")
    text = unicodedata.normalize("NFC", read_text(found, MEGABYTES))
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
    for line in filter(str.strip, text.split("\n")):
        depth = len(line) - len(line.lstrip())
        while depth < depths[-1]:
            pieces.append("<")
            depths.pop()
        if depth > depths[-1]:
            pieces.append(">")
            depths.append(depth)
        pieces += line.split()
    return "".join(pieces)


def _mentions(unit: Unit, file: SourceFile, uri: str) -> Iterator[Mention]:
    relation = "verifiedBy" if file.test else "implementedBy"
    for key in unit.keys.values():
        yield Mention(key.text, relation, uri, f"{file.path}:{key.line}", not key.marked)


def _summary(files: list[SourceFile], listing: Listing) -> str:
    counts = Counter(file.language.name for file in files).most_common()
    read = ", ".join(f"{name} {count}" for name, count in counts) or "none"
    return (
        f"Source files: {read}; tests among them: {sum(file.test for file in files)}. "
        f"Passed over: {listing.other_formats} in other formats, "
        f"{listing.passed_over} ignored files or folders."
    )
