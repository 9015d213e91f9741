"""The lines that findings stand on. The graph has only rows, so the files are searched."""

import csv
import html
import io
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph, schema_of
from reqgraph.loaders.files import read_text, starts_with
from reqgraph.ontology.batch import Node, file_order
from reqgraph.services.check.findings import Finding

Spot = tuple[Path, int]

BINARY = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")
DELIMITED = (".csv", ".tsv")
IN_FOLDERS = (".sdoc", ".yml", ".yaml", ".md")
ROW = re.compile(r", row (\d+)$")
WORD = re.compile(r"</?[a-z][\w:-]*/?>|\\[nt]|([^\W_]+)")  # a bare tag or an escape is none
OPENING = 12  # words by which a text is found


def located(graph: Graph, root: Path, findings: Sequence[Finding]) -> list[Finding]:
    """A finding keeps its place if its file is gone, is no text, or no longer has the item."""
    open_ = [f for f in findings if f.file and not f.line]
    files, uris = {f.file or "" for f in open_}, {f.uri for f in open_}
    rows = {file: _row_starts(root / file) for file in files if file.lower().endswith(DELIMITED)}
    sources = {s.id: s.text("location") for s in graph.nodes(kinds=["Source"])}
    spots: dict[str, Spot] = {}
    for name, file in sources.items():
        if file in files and file not in rows:
            nodes = graph.nodes(sources=[name], kinds=schema_of(graph).item_kinds())
            if any(node.uri in uris for node in nodes):
                spots |= _search(root / file, sorted(nodes, key=file_order))

    def place(finding: Finding) -> Finding:
        if finding.line or not finding.file:
            return finding
        if spot := spots.get(finding.uri or ""):
            file = Path(finding.file, spot[0].relative_to(root / finding.file)).as_posix()
            return finding._replace(where=f"{file}:{spot[1]}", file=file, line=spot[1])
        row = ROW.search(finding.where)
        line = rows.get(finding.file, {}).get(int(row[1])) if row else None
        return finding._replace(line=line) if line else finding

    return list(map(place, findings))


def _row_starts(path: Path) -> dict[int, int]:
    """A cell can have line breaks. Which separator a row has matters only before a quote."""
    text, starts = re.sub(r"[;\t|]", ",", _text(path)), {1: 1}
    reader = csv.reader(io.StringIO(text, newline=None), skipinitialspace=True)
    with suppress(csv.Error):
        for number, _ in enumerate(reader, 2):
            starts[number] = reader.line_num + 1
    starts.popitem()
    return starts


def _search(source: Path, nodes: list[Node]) -> dict[str, Spot]:
    """Items that open with the same words take those words' places in turn."""
    files = [source]
    if source.is_dir():
        files = sorted(path for path in source.rglob("*") if path.suffix in IN_FOLDERS)
    named = {path.stem: path for path in files if path != source}  # as Doorstop does
    spots = {node.uri: (named[node.id], 1) for node in nodes if node.id in named}
    waiting: dict[tuple[str, ...], deque[str]] = defaultdict(deque)
    lengths = defaultdict(set)
    for node in nodes:
        opening = tuple(_words(node.text("text")[:500])[:OPENING])
        if opening and node.uri not in spots:
            waiting[opening].append(node.uri)
            lengths[opening[0]].add(len(opening))
    for path in files if waiting else ():
        found = list(_numbered_words(_text(path)))
        words = tuple(word for word, _ in found)
        for at, (word, line) in enumerate(found):
            for length in sorted(lengths.get(word, ()), reverse=True):
                if uris := waiting.get(words[at : at + length]):
                    spots[uris.popleft()] = path, line
                    break
    return spots


def _numbered_words(text: str) -> Iterator[tuple[str, int]]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        yield from ((word, number) for word in _words(line))


def _words(text: str) -> list[str]:
    return list(filter(None, WORD.findall(normalize("NFC", html.unescape(text)).casefold())))


def _text(path: Path) -> str:
    with suppress(ReqgraphError):
        if not starts_with(path).startswith(BINARY):
            return read_text(path)
    return ""
