"""The body of a .docx file, as it reads with all tracked changes accepted."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lxml import etree

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.document.blocks import Block
from reqgraph.loaders.document.extract import extract
from reqgraph.loaders.document.numbering import Numbering, W, value
from reqgraph.loaders.files import NESTING, open_zip, read_bytes
from reqgraph.loaders.items import Items
from reqgraph.loaders.rich_text import EXPONENT

Element = etree._Element
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_CHARACTERS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_TEXTS = (f"{W}t", "{http://schemas.openxmlformats.org/officeDocument/2006/math}t")
# Word stores what is typed in the Symbol font by its place in that font.
_SYMBOLS = str.maketrans(
    "\uf0a3\uf0b3\uf0b9\uf0bb\uf0b1\uf0b4\uf0b0\uf0ae\uf06d\uf057\uf044\uf02d\uf03c\uf03e",
    "≤≥≠≈±×°→µΩΔ−<>",
)
_OFF = ("", "0", "false", "off")
_ASIDE = re.compile(r"toc ?\d|table of figures|caption|index \d")


class _Style(NamedTuple):
    level: int = 0
    aside: bool = False
    numbering: str = ""
    depth: int = 0
    size: float = 0
    bold: bool = False


def read_word(path: Path, items: Items) -> None:
    if read_bytes(path).startswith(b"\xd0\xcf\x11\xe0"):
        raise ReqgraphError(f"{path} is encrypted or an old .doc. Save it as a plain .docx.")
    try:
        with open_zip(path) as archive:
            links = _xml(path, archive, "_rels/.rels")
            main = next(e for e in links if e.get("Type", "").endswith("/officeDocument"))
            name = PurePosixPath(main.get("Target", "").lstrip("/"))
            document, styles, numbering = (
                _xml(path, archive, str(name.with_name(part)))
                for part in (name.name, "styles.xml", "numbering.xml")
            )
        blocks = list(_Body(path, styles, numbering).blocks(next(document.iter(f"{W}body"))))
    except (StopIteration, ValueError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise ReqgraphError(f"{path} is damaged or not from Word. Save it as .docx.") from error
    extract(blocks, items)


def _xml(path: Path, archive: zipfile.ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return etree.Element("absent")
    data = archive.read(name).replace(_STRICT, W.strip("{}").encode())
    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        cause = (
            f"nests deeper than the limit of {NESTING}" if "depth" in str(error) else "is damaged"
        )
        raise ReqgraphError(f"{path} {cause}. Save it again from Word.") from error
    if next(root.iter(etree.Entity), None) is not None:
        raise ReqgraphError(f"{path} uses XML entities, which are not expanded. Save it from Word.")
    gone = (f"{W}{tag}" for tag in ("del", "moveFrom", "pPrChange", "rPrChange"))
    for mark in root.iterfind(f".//{W}pPr/{W}rPr/{W}del"):
        mark.tag = "joined"
    etree.strip_elements(root, _FALLBACK, *gone)
    return root


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Content controls, links and insertions wrap their content, and are looked through."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif not str(child.tag).endswith("Pr") and value(child, "sdtPr/showingPlcHdr") in _OFF:
            yield from _children(child, *tags)


class _Body:
    def __init__(self, path: Path, styles: Element, numbering: Element) -> None:
        self._name, self._numbering = path.name, Numbering(numbering)
        self._styles = {e.get(f"{W}styleId", ""): e for e in styles.iter(f"{W}style")}
        defaults = (
            name
            for name, style in self._styles.items()
            if style.get(f"{W}default") and style.get(f"{W}type") == "paragraph"
        )
        self._normal = next(defaults, "")
        self._base = _Style(size=float(value(styles, "docDefaults/rPrDefault/rPr/sz") or 20) / 2)
        self._style = cache(self._resolved)
        self._paragraphs = self._tables = 0

    def blocks(self, parent: Element) -> Iterator[Block]:
        carried = ""
        for element in _children(parent, f"{W}p", f"{W}tbl"):
            if element.tag == f"{W}tbl":
                yield from self._table(element)
            elif element.find(f"{W}pPr/{W}rPr/joined") is not None:
                carried += "".join(map(_text, _children(element, f"{W}r")))
            else:
                block = self._paragraph(element)
                yield block._replace(text=carried + block.text)
                carried = ""
                for box in _children(element, f"{W}txbxContent") if _has_box(element) else ():
                    yield from self.blocks(box)

    def _resolved(self, name: str) -> _Style:
        if (element := self._styles.get(name)) is None:
            return self._base
        style = _with_format(self._style(value(element, "basedOn")), element)
        title = value(element, "name").lower()
        if heading := re.fullmatch(r"heading ([1-9])", title):
            style = style._replace(level=int(heading[1]))
        depth = self._numbering.style_levels.get(name, style.depth)
        return style._replace(aside=bool(_ASIDE.match(title)), depth=depth)

    def _paragraph(self, element: Element) -> Block:
        name = value(element, "pPr/pStyle") or self._normal
        style = _with_format(self._style(name), element)
        runs = [(run, _text(run)) for run in _children(element, f"{W}r")]
        # A hidden paragraph is a template's advice, but tools hide keys within visible ones.
        if all(value(run, "rPr/vanish") not in _OFF for run, text in runs if text):
            runs = []
        looks = [
            _with_type(style._replace(bold=style.bold or self._is_strong(run)), run)
            for run, text in runs
            if text.strip(" \t\n:")
        ]
        self._paragraphs += bool(looks)
        label = self._numbering.next_label(style.numbering, style.depth)
        # The styles `List Bullet 2` and so on nest by their names, each as a list of its own.
        nested = re.fullmatch(r"List(?:Bullet|Number)(\d)", name)
        return Block(
            f"{self._name} paragraph {self._paragraphs}",
            "".join(text for _, text in runs),
            style.level,
            (int(nested[1]) if nested else style.depth + 1) if label else 0,
            label,
            size=min((look.size for look in looks), default=0),
            bold=all(look.bold for look in looks),
            aside=style.aside,
        )

    def _is_strong(self, run: Element) -> bool:
        return self._style(value(run, "rPr/rStyle")).bold

    def _table(self, table: Element) -> Iterator[Block]:
        self._tables += 1
        where = f"{self._name} table {self._tables}"
        lines = [list(_children(row, f"{W}tc")) for row in _children(table, f"{W}tr")]
        if all(len(cells) == 1 for cells in lines):
            # A table of one column is a frame around paragraphs.
            yield from (block for (cell,) in lines for block in self.blocks(cell))
            return
        counted = self._paragraphs
        rows: list[tuple[str, ...]] = []
        for cells in lines:
            row: list[str] = []
            for cell in cells:
                text = "\n".join(filter(None, map(_flat, self.blocks(cell))))
                if value(cell, "tcPr/vMerge") in ("true", "continue") and rows:
                    text = "".join(rows[-1][len(row) : len(row) + 1])
                # Word allows 63 columns.
                row += [text] + [""] * (min(int(value(cell, "tcPr/gridSpan") or 1), 63) - 1)
            rows.append(tuple(row))
        self._paragraphs = counted
        yield Block(where, rows=tuple(rows))


def _has_box(paragraph: Element) -> bool:
    return next(paragraph.iter(f"{W}txbxContent"), None) is not None


def _with_format(style: _Style, element: Element) -> _Style:
    if outline := value(element, "pPr/outlineLvl"):
        style = style._replace(level=(int(outline) + 1) % 10)
    return _with_type(style, element)._replace(
        numbering=value(element, "pPr/numPr/numId") or style.numbering,
        depth=int(value(element, "pPr/numPr/ilvl") or style.depth),
    )


def _with_type(style: _Style, element: Element) -> _Style:
    size, bold = value(element, "rPr/sz"), value(element, "rPr/b")
    return style._replace(
        size=float(size) / 2 if size else style.size, bold=bold not in _OFF if bold else style.bold
    )


def _text(run: Element) -> str:
    if value(run, "rPr/strike") not in _OFF or value(run, "rPr/dstrike") not in _OFF:
        return ""
    text = "".join(map(_characters, run))
    if any(e.get(f"{W}ascii") == "Symbol" for e in run.iter(f"{W}rFonts")):
        text = text.translate(_SYMBOLS)
    raised = EXPONENT.fullmatch(text) and value(run, "rPr/vertAlign") == "superscript"
    return f"^{text}" if raised else text


def _characters(element: Element) -> str:
    if element.tag == f"{W}sym":
        sign = chr(0xF000 | int(element.get(f"{W}char", "0"), 16) & 0xFF)
        return sign.translate(_SYMBOLS) if element.get(f"{W}font") == "Symbol" else sign
    return (element.text or "") if element.tag in _TEXTS else _CHARACTERS.get(element.tag, "")


def _flat(block: Block) -> str:
    rows = "\n".join(" | ".join(row) for row in block.rows)
    return rows or f"{block.label} {block.text}".replace("\xa0", " ").strip()
