"""Rich text as plain text that keeps its lines, lists and tables."""

import re
from itertools import count

from lxml import etree
from lxml.etree import _Element as Element

BLOCKS = {"address", "blockquote", "caption", "dd", "div", "dl", "dt", "hr", "li", "p", "table"}
BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6"}
SPACES = re.compile(r"[ \t\r\n]+")
EXPONENT = re.compile(r"[-+−]?\d+")
STRUCK = re.compile(r"text-decoration[^;]{0,200}line-through")
# XML cannot hold these two characters, so they are free to mark a block's edge and a kept space.
EDGE, KEPT = "\0", "\1"


def plain_text(value: Element) -> str:
    if len(value) == 1 and _is_verbatim(div := value[0]):
        return "\n".join([div.text or "", *(line_break.tail or "" for line_break in div)])
    return _lines(_content(value)).replace(KEPT, " ")


def html_text(markup: str) -> str:
    page = etree.fromstring(f"<div>{markup}</div>", etree.HTMLParser(remove_comments=True))
    return plain_text(page)


def _is_verbatim(div: Element) -> bool:
    preserved = div.get("{http://www.w3.org/XML/1998/namespace}space") == "preserve"
    return preserved and all(_name(child) == "br" for child in div)


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()


def _lines(marked: str) -> str:
    blocks = (block.strip(" ").removesuffix("\n") for block in marked.split(EDGE))
    lines = "\n".join(filter(None, blocks)).split("\n")
    text = "\n".join(SPACES.sub(" ", line).strip() for line in lines)
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _content(element: Element) -> str:
    pieces = [SPACES.sub(" ", element.text or "")]
    for child in element:
        pieces += _shown(child), SPACES.sub(" ", child.tail or "")
    return "".join(pieces)


def _shown(element: Element) -> str:
    name = _name(element)
    if name == "br":
        return "\n"
    if name in ("style", "script"):
        return ""
    if name in ("object", "img"):
        file = element.get("data") or element.get("src") or ""
        label = element.get("alt") or element.get("name") or file.rpartition("/")[2]
        return "[embedded object]" if label == "" or "base64," in file else f"[embedded: {label}]"
    if name == "pre":
        text = "".join(map(str, element.itertext()))
        return EDGE + text.expandtabs(4).replace(" ", KEPT) + EDGE
    if name == "tr":
        cells = (_lines(_content(cell)).replace("\n", " ") for cell in element)
        return EDGE + " | ".join(cells) + EDGE
    if name in ("ul", "ol"):
        return EDGE + "\n".join(_entries(element)) + EDGE
    text = _content(element)
    # Without a mark, withdrawn words would read as if they held, and 10^3 as 103.
    if text.strip() and (name in ("del", "s", "strike") or STRUCK.search(element.get("style", ""))):
        text = f"[struck out: {text}]"
    elif name == "sup" and EXPONENT.fullmatch(text):
        text = f"^{text}"
    return EDGE + text + EDGE if name in BLOCKS else text


def _entries(listing: Element) -> list[str]:
    numbers, entries = count(1), []
    for child in listing:
        text = _lines(_shown(child)).replace("\n", "\n" + KEPT * 2)
        if _name(child) != "li":
            entries.append(KEPT * 2 + text)
        else:
            entries.append(f"{next(numbers)}. {text}" if _name(listing) == "ol" else f"- {text}")
    return entries
