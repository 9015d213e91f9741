"""Finding the source files of a folder, as git would."""

import os
import re
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.languages import is_source_file
from reqgraph.ontology.batch import Problem

if TYPE_CHECKING:
    from pathspec import RegexPattern

_INSTALLED = {"node_modules", "bower_components", "site-packages", "__pycache__"}
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


class Rule(NamedTuple):
    """A line of an ignore file. Without an `anchor` it matches a name at any depth."""

    pattern: "RegexPattern"
    anchor: Path | None
    folders_only: bool


@dataclass
class Listing:
    """`sources` are paths within `root`. `passed_over` counts an ignored folder as one."""

    root: Path
    sources: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    other_formats: int = 0
    passed_over: int = 0


def list_sources(given: Path) -> Listing:
    if os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises where access is denied)
        folder = given.parent.resolve()
        return Listing(folder, [given.name] * is_source_file(given))
    if not os.path.isdir(given):  # noqa: PTH112
        raise ReqgraphError(f"{given} is not a file or folder that can be read.")
    root = given.resolve()
    listing = Listing(root)
    waiting = [("", _inherited_rules(root))]
    while waiting:  # with paths as text, since making a `Path` of each takes most of the time
        within, rules = waiting.pop()
        try:
            entries = sorted(os.scandir(f"{root}/{within}"), key=lambda entry: entry.name)
        except OSError as error:
            why = f"The folder cannot be read: {error.strerror}."
            listing.problems.append(Problem(shown(within[:-1] or "."), why))
            continue
        if any(entry.name.lower().startswith(".git") for entry in entries):
            folder = root / within
            rules = [] if os.path.lexists(folder / ".git") else rules
            rules = rules + _rules(folder, ".git/info/exclude") + _rules(folder, ".gitignore")
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            ignored = rules and _ignored(Path(entry), is_folder, rules)
            if ignored or (is_folder and _is_foreign(entry)):
                listing.passed_over += 1
            elif is_folder:
                waiting.append((f"{within}{entry.name}/", rules))
            elif not entry.is_file(follow_symlinks=False):
                listing.passed_over += 1
            elif is_source_file(PurePath(entry.name)):
                listing.sources.append(within + entry.name)
            else:
                listing.other_formats += 1
    listing.sources.sort()
    return listing


def shown(path: str) -> str:
    """The path, with any bytes that are not UTF-8 spelled out."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _is_foreign(folder: os.DirEntry[str]) -> bool:
    return (
        folder.name.startswith(".")
        or folder.name in _INSTALLED
        or any(os.path.lexists(f"{folder.path}/{sign}") for sign in _ENVIRONMENT_SIGNS)
    )


def _inherited_rules(root: Path) -> list[Rule]:
    """The rules from the repository's top down to `root`, unless they ignore `root` itself."""
    top = next((above for above in root.parents if os.path.lexists(above / ".git")), None)
    if top is None:
        return []
    rules = _rules(top, ".git/info/exclude")
    for folder in reversed([root, *root.parents]):
        if folder.is_relative_to(top):
            if folder != top and _ignored(folder, True, rules):
                return []
            rules += _rules(folder, ".gitignore") if folder != root else []
    return rules


def _rules(folder: Path, name: str) -> list[Rule]:
    data, path = b"", folder / name
    with suppress(OSError):
        data = path.read_bytes() if path.is_file() else b""
    if not data:
        return []
    from pathspec import GitIgnoreSpec

    rules = []
    # Git compares bytes, so the lines are decoded as file names are.
    for line in map(os.fsdecode, data.removeprefix(BOM_UTF8).splitlines()):
        folders_only = line.rstrip().endswith("/")
        glob = line.rstrip()[:-1] if folders_only else line
        with suppress(ValueError, re.error):
            anchor = folder if "/" in glob else None
            patterns = GitIgnoreSpec.from_lines([glob]).patterns
            rules += [Rule(pattern, anchor, folders_only) for pattern in patterns]
    return rules


def _ignored(path: Path, is_folder: bool, rules: list[Rule]) -> bool:
    for pattern, anchor, folders_only in reversed(rules):
        if is_folder or not folders_only:
            name = (
                path.as_posix()[len(anchor.as_posix().rstrip("/")) + 1 :] if anchor else path.name
            )
            # pathspec marks with a group a match through a parent folder. Git judges each path
            # by itself, or taking a folder back with "!" would take back all that is in it.
            if (found := pattern.match_file(name)) and not found.match.lastgroup:
                return bool(pattern.include)
    return False
