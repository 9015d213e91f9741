"""Files that no person wrote, and files that do not parse."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.languages import Language
from reqgraph.loaders.code.syntax import Syntax

# Minifiers that wrap lines do so at 500 characters or more; people stay under 200.
_MINIFIED_LINE = 500


def refuse_unwritten(path: PurePosixPath, text: str) -> None:
    if "\0" in text:
        raise ReqgraphError("The file is binary, not source code.")
    long = sum(len(line) for line in text.split("\n") if len(line) >= _MINIFIED_LINE)
    if path.stem.endswith(".min") or long > max(0.9 * len(text), 4 * _MINIFIED_LINE):
        raise ReqgraphError("The file is minified or generated. Import its source instead.")


def first_error(syntax: Syntax, language: Language) -> int | None:
    return next((syntax.line(e.start_byte) for e in _errors(syntax.root)), None)


def _errors(root: Node) -> Iterator[Node]:
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        inside = [child for child in node.children if child.has_error]
        if node.is_error or not inside:
            yield node
        else:
            waiting += inside[::-1]
