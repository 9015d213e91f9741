"""A tree of Doorstop documents: folders with a .doorstop.yml, and a file for each item."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import yaml

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import PEOPLE, assign, class_named
from reqgraph.loaders.files import FIELD_CHARACTERS, NESTING, read_text
from reqgraph.loaders.folders import authored
from reqgraph.loaders.items import Items
from reqgraph.ontology.batch import Node

SETTINGS = ".doorstop.yml"
FRONT_MATTER = re.compile(r"(?s)\s*---+[ \t]*\n(.*?\n)??---+[ \t]*(?:\n|\Z)(.*)")
# HLT and LLT are the high- and low-level tests of DO-178C.
TEST_PREFIX = re.compile(r"(?i)(.*[_-])?(tests?|tst|tc|hlt|llt)([_-].*)?")
NOT_COLUMNS = {"active", "header", "links", "normative", "reviewed", "text"}
NOTHING = ("", "null", "~")


class Item(NamedTuple):
    """`level` has no zeros at its end; a `heading` had one and is not normative."""

    level: tuple[int, ...]
    heading: bool
    uid: str
    where: str
    values: dict[str, Any]


def doorstop_files(folder: Path) -> list[Path]:
    return [file for files in _documents(folder).values() for file in files]


def read_doorstop(path: Path, items: Items) -> None:
    root = path if path.is_dir() else path.parent
    if not (documents := _documents(root)) or not (path.is_dir() or path.name == SETTINGS):
        raise ReqgraphError(f"{path} is no folder with a {SETTINGS} in or below it.")
    added: list[tuple[Item, Node]] = []
    for folder, files in documents.items():
        where = (folder / SETTINGS).relative_to(root).as_posix()
        settings = _load(where, read_text(folder / SETTINGS)).get("settings")
        settings = settings if isinstance(settings, dict) else {}
        prefix = _text(settings.get("prefix")) or folder.resolve().name
        folders = (folder.resolve().name, *folder.relative_to(root).parts)
        kind = "Requirement"
        if why := _why_tests(prefix, folders if _text(settings.get("parent")) else ()):
            items.note(f"{prefix}: its items are test cases, because {why}")
            kind = "TestCase"
        found = [item for file in files if (item := _read_item(root, file, prefix))]
        added += _add_document(items, prefix, kind, found)
    nodes = {_plain_uid(item.uid): node for item, node in added}
    for item, node in added:
        for link in _listed(item.values.get("links")):
            uid = _text(next(iter(link), "") if isinstance(link, dict) else link)
            items.link(item.where, node, "refines", nodes.get(_plain_uid(uid), uid))
        for reference in _listed(item.values.get("references")):
            if node.kind == "Requirement" and isinstance(reference, dict) and "path" in reference:
                items.link(item.where, node, "implementedBy", _text(reference["path"]))
    if people := sorted(filter(PEOPLE.search, {name for item, _ in added for name in item.values})):
        items.note(f"These name people and are not stored: {', '.join(people)}")


def _documents(root: Path) -> dict[Path, list[Path]]:
    """Each document's folder, with its files. Those in plain folders below it are its own too."""
    documents: dict[Path, list[Path]] = {}
    owners: dict[Path, list[Path]] = {}
    for folder, names in authored(root):
        files = owners[folder] = [] if SETTINGS in names else owners.get(folder.parent, [])
        if SETTINGS in names and (folder == root or ".doorstop.skip" not in names):
            documents[folder] = files
        files += [folder / n for n in names if n.lower().endswith((".yml", ".yaml", ".md"))]
    return documents


def _why_tests(prefix: str, folders: tuple[str, ...]) -> str:
    if TEST_PREFIX.fullmatch(prefix):
        return "its prefix is one for tests"
    names = (name for name in folders if class_named(name.lower().removesuffix("s")) == "TestCase")
    return next((f"it has a parent and lies in the folder {name}" for name in names), "")


def _read_item(root: Path, file: Path, prefix: str) -> Item | None:
    uid = file.stem
    if file.is_symlink() or not re.fullmatch(rf"(?i){re.escape(prefix)}[-_.].+|\w.*\d", uid):
        return None
    where, text = file.relative_to(root).as_posix(), read_text(file).replace("\r\n", "\n")
    if file.suffix.lower() != ".md":
        values = _load(where, text)
    elif parts := FRONT_MATTER.fullmatch(text):
        values, body = _load(where, "\n" + (parts[1] or "")), parts[2].strip()
        if header := re.match(r"# +(.*)", body):
            values["header"], body = header[1], body[header.end() :]
        values["text"] = body
    elif text.lstrip().startswith("---"):
        raise ReqgraphError(f"{where}, line 1: the front matter has no --- to end it.")
    else:
        return None
    written = _text(values.get("level")) or "1"
    if not re.fullmatch(r"\d{1,9}(\.\d{1,9})*\.?", written):
        raise ReqgraphError(f"{where}: level must be numbers such as 1.2, not {written[:40]!r}.")
    level = [int(number) for number in written.split(".") if number]
    heading = level[-1] == 0 and _is_off(values.get("normative"))
    while level and level[-1] == 0:
        level.pop()
    return Item(tuple(level), heading, uid, where, values)


def _add_document(
    items: Items, prefix: str, kind: str, found: list[Item]
) -> list[tuple[Item, Node]]:
    added = []
    outline: dict[tuple[int, ...], Node] = {}
    for item in sorted(found, key=lambda item: (item.level, not item.heading, item.uid)):
        items.read += 1
        level, heading, uid, where, values = item
        title, text = _text(values.get("header")), _text(values.get("text"))
        normative = not _is_off(values.get("normative"))
        if _is_off(values.get("active")):
            items.skip(where, f"{uid} is not active")
            continue
        if not (normative or heading or title):
            items.skip(where, f"{uid} is neither normative nor a heading")
            continue
        if heading and not title:
            title, _, text = text.partition("\n")
        if normative and not (title or text):
            items.note(f"{where}: {uid} is normative but empty, so its key stands as its text")
            text = uid
        columns = {
            name: _text(value)
            for name, value in values.items()
            if name not in NOT_COLUMNS
            and not PEOPLE.search(name)
            and not (name == "derived" and _is_off(value))
        }
        names = list(columns)
        places = assign(names, {"id": "", "title": "", "text": ""})
        fields = {field: columns.pop(names[at]) for field, at in places.items()}
        fields |= {"id": uid, "title": title, "text": text.strip()}
        above = (level[:length] for length in range(min(len(level) - 1, NESTING + 1), 0, -1))
        under = next((outline[start] for start in above if start in outline), None)
        its_kind = kind if normative else "Section"
        if node := items.add(where, its_kind, fields, columns, part=prefix, under=under):
            outline.setdefault(level, node)
            added.append((item, node))
    return added


def _plain_uid(uid: str) -> str:
    """To Doorstop, REQ001, req-1 and REQ_01 are one item."""
    return re.sub(r"[-_.]?(?<!\d)0*(?=\d+$)", "-", uid.casefold(), count=1)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else _text(value).replace(",", " ").split()


def _is_off(value: Any) -> bool:
    return _text(value).lower() in ("false", "no", "off", "0")


def _text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return ", ".join(value)
    if value and not isinstance(value, str):
        return orjson.dumps(value).decode()
    return value.strip() if value and value not in NOTHING else ""


def _load(where: str, text: str) -> dict[str, Any]:
    """Every value stays a string, or the level 1.10 would become 1.1."""
    try:
        _check_size(where, text)
        values = yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        line = f", line {mark.line + 1}" if mark else ""
        raise ReqgraphError(f"{where}{line}: the YAML is damaged: {cause}.") from error
    if not isinstance(values, dict):
        raise ReqgraphError(f"{where}: it must hold `name: value` lines.")
    return values


def _check_size(where: str, text: str) -> None:
    """Measure the depth and size that the value would have, without building it."""
    anchored: dict[str | None, tuple[int, int]] = {}
    unclosed: list[tuple[str | None, int, int]] = [(None, 0, 0)]
    for event in yaml.parse(text, yaml.CBaseLoader):
        anchor, size, height = None, 0, 0
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append((event.anchor, 1, 0))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, height = unclosed.pop()
            height += 1
        elif isinstance(event, yaml.ScalarEvent):
            anchor, size = event.anchor, len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchored.get(event.anchor, (0, 0))
        anchored[anchor] = size, height
        name, total, tallest = unclosed[-1]
        unclosed[-1] = name, total + size, max(tallest, height)
        if len(unclosed) + height > NESTING:
            raise ReqgraphError(f"{where}: values nest deeper than the limit of {NESTING}.")
        if total + size > len(text) + FIELD_CHARACTERS:
            raise ReqgraphError(f"{where}: aliases repeat over {FIELD_CHARACTERS:,} characters.")
