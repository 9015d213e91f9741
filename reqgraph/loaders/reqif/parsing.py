"""Bytes as an XML tree that the `reqif` library can take from any vendor."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree
from lxml.etree import _Element as Element

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.files import NESTING, open_zip, read_bytes
from reqgraph.loaders.rich_text import plain_text

OPTIONS: dict[str, Any] = {"resolve_entities": False, "remove_comments": True, "remove_pis": True}


def trees(path: Path) -> Iterator[tuple[str, Element]]:
    """The name and root of the file, or of each ReqIF file in the archive."""
    data = read_bytes(path)
    if not data.startswith(b"PK"):
        yield path.name, _parse(str(path), data)
        return
    archive = open_zip(path)
    names = [
        name
        for name in archive.namelist()
        if name.lower().endswith(".reqif") and not name.rpartition("/")[2].startswith("._")
    ]
    if not names:
        raise ReqgraphError(f"{path} is an archive with no .reqif file in it.")
    for name in names:
        try:
            data = archive.read(name)
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
            raise ReqgraphError(f"{path}: {name} cannot be unpacked: {error}.") from error
        yield f"{path.name}, {name}", _parse(f"{path}, {name}", data)


def _parse(place: str, data: bytes) -> Element:
    """The library's own entry point assumes UTF-8 and no prefixes, and expands entities."""
    try:
        _check_start(place, _first_element(data))
        root = etree.fromstring(data, etree.XMLParser(**OPTIONS))
    except etree.XMLSyntaxError as error:
        cause = (
            f"the XML is cut short or damaged: {error.msg.split(', line ')[0].strip().rstrip('.')}"
        )
        if "Excessive depth" in cause:
            cause = f"elements nest deeper than the limit of {NESTING}"
        raise ReqgraphError(f"{place}, line {error.lineno or 1}: {cause}.") from error
    for entity in root.iter(etree.Entity):
        raise ReqgraphError(f"{place}, line {entity.sourceline}: {entity.text} is not expanded.")
    for value in list(root.iter("{*}ATTRIBUTE-VALUE-XHTML")):
        _make_plain(value)
    for element in root.iter():
        tag = element.tag = element.tag.rpartition("}")[2]
        if tag.endswith("-REF"):
            element.text = (element.text or "").strip()
        elif tag.startswith("ATTRIBUTE-VALUE-") and element.get("THE-VALUE") is None:
            element.set("THE-VALUE", "")
    return root


def _first_element(data: bytes) -> Any:
    """Read tag by tag, so as to stop before any use of an entity."""
    parser = etree.XMLPullParser(["start"], **OPTIONS)
    for piece in re.finditer(rb"[^>]*>?", data):
        parser.feed(piece[0])
        for _, element in parser.read_events():
            return element
    return parser.close()


def _check_start(place: str, root: Any) -> None:
    doctype = root.getroottree().docinfo.internalDTD
    if doctype is not None and doctype.entities():
        raise ReqgraphError(
            f"{place}, before line {root.sourceline}: the DOCTYPE declares entities, "
            "which are never expanded. Export the file without them."
        )
    if (name := root.tag.rpartition("}")[2]) != "REQ-IF":
        raise ReqgraphError(
            f"{place}, line {root.sourceline}: this is not ReqIF. "
            f"It starts with <{name}>, not <REQ-IF>."
        )


def _make_plain(value: Element) -> None:
    """As a string value, since the library is slow to copy rich text and then returns markup."""
    value.tag = "ATTRIBUTE-VALUE-STRING"
    for child in list(value):
        if child.tag.endswith("THE-VALUE"):
            value.set("THE-VALUE", plain_text(child))
        if not child.tag.endswith("DEFINITION"):
            child.clear()
            value.remove(child)
