"""Finding the source files of a folder, as git would."""

import os
import re
from codecs import BOM_UTF8
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec, RegexPattern

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.code.languages import is_source_file
from reqgraph.ontology.batch import Problem

_INSTALLED = {"node_modules", "bower_components", "site-packages", "__pycache__"}
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")


class Rule(NamedTuple):
    """A line of an ignore file. Without an `anchor` it matches a name at any depth."""

    pattern: RegexPattern
    anchor: Path | None
    folders_only: bool


@dataclass
class Listing:
    """`passed_over` counts an ignored folder as one, since it is not entered."""

    root: Path
    sources: list[Path] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    other_formats: int = 0
    passed_over: int = 0


def list_sources(given: Path) -> Listing:
    if os.path.isfile(given):  # noqa: PTH113 (Path.is_file raises where access is denied)
        folder = given.parent.resolve()
        return Listing(folder, [folder / given.name] * is_source_file(given))
    if not os.path.isdir(given):  # noqa: PTH112
        raise ReqgraphError(f"{given} is not a file or folder that can be read.")
    root = given.resolve()
    listing = Listing(root)
    waiting = [(root, _inherited_rules(root))]
    while waiting:
        folder, rules = waiting.pop()
        rules = [] if os.path.lexists(folder / ".git") else rules
        rules = rules + _rules(folder, ".git/info/exclude") + _rules(folder, ".gitignore")
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            why = f"The folder cannot be read: {error.strerror}."
            listing.problems.append(Problem(shown(folder, root), why))
            continue
        for entry in entries:
            path, is_folder = Path(entry), entry.is_dir(follow_symlinks=False)
            if _ignored(path, is_folder, rules) or (is_folder and _is_foreign(path)):
                listing.passed_over += 1
            elif is_folder:
                waiting.append((path, rules))
            elif not entry.is_file(follow_symlinks=False):
                listing.passed_over += 1
            elif is_source_file(path):
                listing.sources.append(path)
            else:
                listing.other_formats += 1
    listing.sources.sort(key=Path.as_posix)
    return listing


def shown(path: Path, root: Path) -> str:
    """The relative path, with any bytes that are not UTF-8 spelled out."""
    return os.fsencode(path.relative_to(root).as_posix()).decode(errors="backslashreplace")


def _is_foreign(folder: Path) -> bool:
    return (
        folder.name.startswith(".")
        or folder.name in _INSTALLED
        or any(os.path.lexists(folder / sign) for sign in _ENVIRONMENT_SIGNS)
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
    data = b""
    with suppress(OSError):
        data = (folder / name).read_bytes() if (folder / name).is_file() else b""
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
