"""StrictDoc's .sdoc files: one of them, or a project's folder."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import PEOPLE, assign, class_named, relation_named
from reqgraph.loaders.files import NESTING, read_text
from reqgraph.loaders.folders import authored
from reqgraph.loaders.items import Items
from reqgraph.ontology.batch import Node

TAG = re.compile(r"\[(\[?)(/?)([A-Z][A-Z0-9_]*)\]\]?")
FIELD = re.compile(r"(- |\s+)?([A-Za-z][\w-]*):(?: (.*))?")
SETTINGS = ("DOCUMENT", "GRAMMAR")
RESERVED = {"id": "UID", "text": "STATEMENT", "title": "TITLE"}


@dataclass
class Element:
    where: str
    tag: str
    values: dict[str, list[str]] = field(default_factory=dict)
    relations: list[dict[str, str]] = field(default_factory=list)
    children: list["Element"] = field(default_factory=list)

    @property
    def fields(self) -> dict[str, str]:
        return {name: "\n\n".join(values) for name, values in self.values.items()}


def strictdoc_files(folder: Path) -> list[Path]:
    return [
        below / name
        for below, names in authored(folder)
        for name in names
        if name.lower().endswith(".sdoc") and name[0] != "." and not (below / name).is_symlink()
    ]


def read_strictdoc(path: Path, items: Items) -> None:
    files = strictdoc_files(path) if path.is_dir() else [path]
    if not files:
        raise ReqgraphError(f"{path} holds no .sdoc file.")
    project = _Project((path if path.is_dir() else path.resolve().parent).resolve(), items)
    project.read([file.resolve() for file in files])
    items.note(f"{path.name}: StrictDoc with id = UID or else MID, text = STATEMENT")
    if people := ", ".join(sorted(project.people)):
        items.note(f"{path.name}: these name people and are not stored: {people}")


class _Project:
    def __init__(self, root: Path, items: Items) -> None:
        self._root, self._items = root, items
        self._documents: dict[Path, Element] = {}
        self._done: set[Path] = set()
        self.people: set[str] = set()

    def read(self, files: list[Path]) -> None:
        """A document that another includes is read there, unless the two include each other."""
        included = {self._target(f, e) for f in files for e in _includes(self._document(f))}
        titles: dict[str, Path] = {}
        for file in sorted(files, key=included.__contains__):
            if file not in self._done:
                self._done.add(file)
                document = self._document(file)
                part = document.fields.get("TITLE", file.stem)
                if titles.setdefault(part, file) != file:
                    part = f"{part} ({file.relative_to(self._root).as_posix()})"
                for element in document.children:
                    self._add(file, element, part, None, 0)

    def _document(self, file: Path) -> Element:
        if file not in self._documents:
            name = file.relative_to(self._root).as_posix()
            self._documents[file] = _parse(name, read_text(file))
        return self._documents[file]

    def _target(self, file: Path, include: Element) -> Path | None:
        try:
            target = (file.parent / include.fields.get("FILE", "").replace("\\", "/")).resolve()
            return target if target.is_relative_to(self._root) and target.is_file() else None
        except (OSError, RuntimeError, ValueError):
            return None

    def _add(self, file: Path, element: Element, part: str, under: Node | None, depth: int) -> None:
        items = self._items
        items.read += 1
        if depth > NESTING:
            raise ReqgraphError(f"{element.where}: items nest deeper than the limit of {NESTING}.")
        if element.tag == "DOCUMENT_FROM_FILE":
            target = self._target(file, element)
            if target is None or target in self._done:
                why = "is read elsewhere" if target else "is no file inside the imported folder"
                items.skip(element.where, f"{element.fields.get('FILE', 'it')} {why}")
                return
            self._done.add(target)
            file, element = target, self._document(target)
        if element.tag in ("TEXT", "FREETEXT"):
            items.skip(element.where, "free text is not a requirement")
        else:
            under = self._item(element, part, under) or under
        for child in element.children:
            self._add(file, child, part, under, depth + 1)

    def _item(self, element: Element, part: str, under: Node | None) -> Node | None:
        names = list(columns := element.fields)
        fields = {f: columns.pop(names[at]) for f, at in assign(names, _reserved(names)).items()}
        mid = columns.get("MID", "")
        fields["id"] = fields.get("id") or columns.pop("MID", "")
        self.people.update(filter(PEOPLE.search, columns))
        columns = {n: text for n, text in columns.items() if n not in self.people}
        kind = class_named(element.tag)
        if kind != "Section" and element.tag not in ("REQUIREMENT", "COMPOSITE_REQUIREMENT"):
            columns.setdefault("Element", element.tag)
        files = [r for r in element.relations if r["TYPE"] == "File"]
        if kind != "Requirement":  # only a requirement can link to code
            columns["Files"] = "\n".join(r.get("PATH", r.get("VALUE", "")) for r in files)
        node = self._items.add(
            element.where, kind, fields, columns, part=part, under=under, aliases=[mid]
        )
        for relation in element.relations:
            if node and (kind == "Requirement" or relation["TYPE"] != "File"):
                _link(self._items, element.where, node, relation)
        return node


def _reserved(names: list[str]) -> dict[str, str]:
    return {field: name for field, name in RESERVED.items() if name in names}


def _link(items: Items, where: str, node: Node, stated: dict[str, str]) -> None:
    kind, other = stated["TYPE"], stated.get("PATH", stated.get("VALUE", ""))
    role = stated.get("ROLE", "")
    relation, inverse = (role and relation_named(items.schema, role)) or ("refines", False)
    if kind not in ("Parent", "Child", "File") or not other:
        items.skip(where, f"the {kind} relation of {node.id} names no item or file")
    elif kind == "File":
        tested = re.match(r"(?i)test|verif", role)
        items.link(where, node, "verifiedBy" if tested else "implementedBy", other)
    else:
        # For these, Parent or Child gives the direction, whichever way the role is worded.
        if relation in ("refines", "implementedBy", "isPartOf", "verifiedBy"):
            inverse = (kind == "Child") != (relation == "verifiedBy")
        start, end = (other, node) if inverse else (node, other)
        items.link(where, start, "refines" if relation == "implementedBy" else relation, end)


def _includes(element: Element) -> Iterator[Element]:
    for child in element.children:
        yield from [child] if child.tag == "DOCUMENT_FROM_FILE" else _includes(child)


def _parse(name: str, text: str) -> Element:
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    number, first = next(((n, line) for n, line in lines if line.strip()), (1, ""))
    if first.strip() != "[DOCUMENT]":
        raise ReqgraphError(f"{name}, line {number}: a StrictDoc file starts with [DOCUMENT].")
    element = Element(f"{name}, line {number}", "DOCUMENT")
    unclosed = [element]
    for number, line in lines:
        if not (line := line.rstrip()):
            continue
        where = f"{name}, line {number}"
        if tag := TAG.fullmatch(line):
            element = _open_or_close(where, tag, unclosed)
            if element.tag == "FREETEXT":
                _block(where, lines, "[/FREETEXT]")
        elif element.tag in SETTINGS and line[0] in " -":
            continue
        elif not (found := FIELD.fullmatch(line)):
            raise ReqgraphError(f"{where}: {line[:40]!r} is neither a [TAG] nor a FIELD: value.")
        else:
            indent, key, value = found[1], found[2], (found[3] or "").strip()
            value = _block(where, lines, "<<<") if value == ">>>" else value
            if indent == "- ":
                element.relations.append({"TYPE": "untyped"})
            if indent and element.relations:
                element.relations[-1][key] = value
            elif value and key not in ("PREFIX", "REQ_PREFIX"):
                element.values.setdefault(key, []).append(value)
    if len(unclosed) > 1:
        raise ReqgraphError(f"{unclosed[-1].where}: this {unclosed[-1].tag} is never closed.")
    return unclosed[0]


def _open_or_close(where: str, tag: re.Match[str], unclosed: list[Element]) -> Element:
    """The element that the next fields belong to."""
    double, closing, name = tag.groups()
    if closing:
        if len(unclosed) == 1 or unclosed[-1].tag != name:
            raise ReqgraphError(f"{where}: {tag[0]} closes no open {name}.")
        return unclosed.pop()
    element = Element(where, name)
    if name not in SETTINGS:
        unclosed[-1].children.append(element)
    if double or name in ("SECTION", "COMPOSITE_REQUIREMENT"):
        unclosed.append(element)
    if len(unclosed) > NESTING + 1:
        raise ReqgraphError(f"{where}: items nest deeper than the limit of {NESTING}.")
    return element


def _block(where: str, lines: Iterator[tuple[int, str]], end: str) -> str:
    block: list[str] = []
    for _, line in lines:
        if line.rstrip() == end:
            return "\n".join(block).strip()
        block.append(line)
    raise ReqgraphError(f"{where}: the text that starts here has no {end} to end it.")
