"""CommonMark with pipe tables and the HTML that people put in it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.document.blocks import Block
from reqgraph.loaders.document.extract import extract
from reqgraph.loaders.files import NESTING, read_text
from reqgraph.loaders.items import Items

_FRONT_MATTER = re.compile(r"(?s)(---|\+\+\+)[ \t]*\n(?=[\w\"']+ ?[:=]).*?\n(\1|\.\.\.)[ \t]*\n")
_MARKUP = re.compile(
    r"(?i)<!--|</?(a|b|i|u|p|em|strong|span|ins|su[bp]|code|kbd|img|font|[uo]l)[ />]"
)
_STRUCK = re.compile(r"(?i)<(/?)(del|s|strike)>")
_SWITCH = re.compile(r"<!--\s*oft:(on|off)\s*-->")
_BREAK = re.compile(r"(?i)</?(br|li)\b")


def read_markdown(path: Path, items: Items) -> None:
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    # The parser silently drops what lies past its limit, so that must lie past ours.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * NESTING + 10})
    # Text is often indented under a clause without being meant as code.
    parser.enable(["table", "strikethrough"]).disable("code")
    # Markdown would take `[R11]: Logging` for the definition of a link, and show nothing.
    text = re.sub(r"(?m)^\[(?=[A-Z][\w.-]{0,30}\d\]: +\w+\.?$)", r"\\[", text)
    try:
        tokens = parser.parse(text)
    except RecursionError as error:
        raise ReqgraphError(f"{path} nests deeper than the limit of {NESTING}.") from error
    _check_rows(path, text.split("\n"), tokens, items)
    extract(_blocks(path, list(_switched_on(path, tokens, items))), items)


def _switched_on(path: Path, tokens: list[Token], items: Items) -> Iterator[Token]:
    """OpenFastTrace's authors put their examples between these comments."""
    on = True
    for token in tokens:
        if token.map and token.type == "html_block" and _SWITCH.match(token.content):
            if not (on := _SWITCH.findall(token.content)[-1] == "on"):
                items.skip(f"{path.name}:{token.map[0] + 1}", "the text from oft:off to oft:on")
        elif on or token.type.startswith("list_item"):
            yield token


def _check_rows(path: Path, lines: list[str], tokens: list[Token], items: Items) -> None:
    """The parser drops the cells that a row has beyond its header's."""
    width = 0
    for above, token in pairwise(tokens):
        if token.type == "tr_open" and token.map:
            cells = len(re.findall(r"(?<!\\)\|", lines[token.map[0]].strip(" \t>|")))
            if above.type == "thead_open":
                width = cells
            elif cells > width:
                where = f"{path.name}:{token.map[0] + 1}"
                items.note_at(
                    where, r"a row has more cells than its header. Write a | in text as \|"
                )


def _blocks(path: Path, tokens: list[Token]) -> Iterator[Block]:
    where, label, level, depth = "", "", 0, 0
    rows: list[list[str]] | None = None
    for token in tokens:
        if token.map and rows is None:
            where = f"{path.name}:{token.map[0] + 1}"
        if token.level > 2 * NESTING + 1:
            raise ReqgraphError(f"{where}: the text nests deeper than the limit of {NESTING}.")
        match token.type:
            case "heading_open" | "heading_close":
                level = int(token.tag[1]) if token.nesting > 0 else 0
            case "list_item_open" | "list_item_close":
                depth += token.nesting
                label = token.info + token.markup if token.nesting > 0 else ""
            case "table_open":
                rows = []
            case "tr_open" if rows is not None:
                rows.append([])
            case "table_close":
                yield Block(where, rows=tuple(map(tuple, rows or ())))
                rows = None
            case "inline" if rows:
                rows[-1].append(_text(token))
            case "inline":
                text = re.sub(r"^\[[ xX]\] +", "", _text(token))
                # A list item's later paragraphs lie one step inside it.
                inside = depth + bool(depth and not label)
                linked = bool(depth) and _is_wholly(token, "link") and "](#" in token.content
                bold = _is_wholly(token, "strong")
                yield Block(where, text, level, inside, label, bold=bold, aside=linked)
                label = ""
            case "fence":
                yield Block(where, token.content.strip("\n"), aside=True, code=True)
            case "html_block" if token.content.rfind("<!--") > token.content.rfind("-->"):
                raise ReqgraphError(f"{where}: a comment has no --> to end it.")
            case "html_block":
                yield from _html(where, token.content)


def _text(inline: Token) -> str:
    pieces, struck = [""], 0
    closed = {name for slash, name in _STRUCK.findall(inline.content) if slash}
    for token, after in pairwise([*(inline.children or ()), inline]):
        struck += token.nesting if token.tag == "s" else 0
        html = token.type == "html_inline"
        if token.type.endswith("break") or (html and _BREAK.match(token.content)):
            pieces.append("\n")
        elif html and (tag := _STRUCK.match(token.content)) and tag[2] in closed:
            struck += -1 if tag[1] else 1
        # Without their signs, 2*3*4 and 2<sup>34</sup> would both read as 234.
        elif not struck and pieces[-1][-1:].isdigit() and after.content[:1].isdigit():
            sign = "^" if token.content == "<sup>" else token.markup * (token.tag == "em")
            pieces.append(sign or token.content * (not html))
        # A placeholder such as <name> looks like HTML, and is part of the sentence.
        elif not (struck or token.type == "image" or (html and _MARKUP.match(token.content))):
            pieces.append(token.content)
    return "".join(pieces).strip()


def _is_wholly(inline: Token, kind: str) -> bool:
    types = [t.type for t in inline.children or () if t.type != "text" or t.content.strip(": ")]
    return types[:1] == [f"{kind}_open"] and types.index(f"{kind}_close") == len(types) - 1


def _html(where: str, markup: str) -> Iterator[Block]:
    root = etree.HTML(f"<body>{markup}")
    etree.strip_elements(root, "script", "style", "title", etree.Comment, with_tail=False)
    for element in list(root.iter("br", "p", "li", "div")):
        etree.SubElement(element, "end").text = "\n"  # a tail with a control code cannot be set
    for table in [t for t in root.iter("table") if next(t.iterancestors("table"), None) is None]:
        lines = (*table.findall("*/tr"), *table.findall("tr"))
        yield Block(where, rows=tuple(tuple(map(_inner, row)) for row in lines))
        table.tag, table[:] = "div", []
    heading = re.match(r"(?is)\s*<h([1-6])\b.*</h\1>\s*$", markup)
    yield Block(where, _inner(root), int(heading[1]) if heading else 0)


def _inner(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()
