"""Files that no person wrote, and files that do not parse."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.languages import Language
from reqgraph.loaders.code.syntax import Syntax

# Minifiers that wrap lines do so at 500 characters or more; people stay under 200.
_MINIFIED_LINE = 500
# A macro or a directive, near enough to be what the parser stumbled on.
_MACRO = re.compile(rb"\b(?:[A-Z]{2}|_[_A-Z]|va_arg)|\w_[A-Z]{2}|_each|#[ \t]*(?:if|el|endif|def)")
_MACRO_REACH = 200
# Of an #if's branches only the first counts, since each may open the same bracket.
_NOT_CODE = re.compile(
    rb"""(?smx) /\*.*?(?:\*/|\Z) | //[^\n]*
    | R"(\w{0,16})\(.*?(?:\)\1"|\Z) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)'
    | ^[ \t]*\#[ \t]* (?: (?:el|if[ \t]+0).*?(?:\#[ \t]*endif|\Z) | (?:[^\\\n]|\\.)*+ )"""
)


def refuse_unwritten(path: PurePosixPath, text: str) -> None:
    if "\0" in text:
        raise ReqgraphError("The file is binary, not source code.")
    long = sum(len(line) for line in text.split("\n") if len(line) >= _MINIFIED_LINE)
    if path.stem.endswith(".min") or long > max(0.9 * len(text), 4 * _MINIFIED_LINE):
        raise ReqgraphError("The file is minified or generated. Import its source instead.")


def first_error(syntax: Syntax, language: Language) -> int | None:
    """The line of the first syntax error that is the author's and not the parser's."""
    excusable = language.macros and syntax.root.has_error and _is_balanced(syntax.data)
    for error in _errors(syntax.root):
        near = max(error.start_byte - _MACRO_REACH, 0), error.end_byte + _MACRO_REACH
        if not (excusable and _MACRO.search(syntax.data, *near)):
            return min(syntax.line(error.start_byte), syntax.line(len(syntax.data) - 1))
    return None


def _is_balanced(data: bytes) -> bool:
    code = _NOT_CODE.sub(b"", data)
    return code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")


def _errors(root: Node) -> Iterator[Node]:
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        # A grammar's own hidden tokens, such as an implied semicolon, are not the author's to miss.
        if node.is_error or node.is_missing:
            yield node
        else:
            waiting += [child for child in reversed(node.children) if child.has_error]
