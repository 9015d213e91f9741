"""The languages that are read, as languages.toml and the queries describe them."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import Literal

import tree_sitter

_DATA = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    family: str
    """Languages of one family can use each other's classes."""
    suffixes: list[str]
    grammar: str
    queries: list[str]
    test_files: str
    """A pattern to search for in a file's name without its suffix."""
    test_imports: str
    """A pattern for the start of a test framework's import."""
    imports: Literal["package", "module", "path", "folder", "include"] = "package"
    """What an import names; modules.py follows each kind."""
    index: str = ""
    """The file that stands for its folder."""
    manifest: str = ""
    """The file that gives a folder its import path."""
    nested_packages: bool = False
    """Whether code sees the names of the packages around its own."""
    macros: bool = False
    indented: bool = False
    """Whether a line's indentation is part of its meaning."""
    selectors: str = ". ::"
    """What stands between a value and its member."""
    telltale: str = ""
    """A pattern by which this language takes a file whose suffix an earlier one has too."""
    illegible: str = ""
    """A pattern for common macros that would hide a class from the parser."""
    builtins: str = ""
    """Names that need no import, so that a namesake elsewhere in the tree proves nothing."""
    noise: str = ""
    """Keywords in all but grammar."""


@cache
def languages() -> list[Language]:
    tables = tomllib.loads((_DATA / "languages.toml").read_text("utf-8"))
    for key, table in tables.items():
        tables[key] = tables.get(table.pop("like", ""), {}) | table
    return [Language(**table) for table in tables.values()]


def is_source_file(path: PurePath) -> bool:
    return bool(_with_suffix(path.suffix))


def language_of(path: PurePath, text: str) -> Language:
    usual, *others = _with_suffix(path.suffix)
    return next((other for other in others if re.search(other.telltale, text)), usual)


@cache
def grammar_and_query(language: Language) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    module, function = language.grammar.split(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    parts = [(_DATA / "queries" / f"{name}.scm").read_text("utf-8") for name in language.queries]
    return grammar, tree_sitter.Query(grammar, "\n".join([*parts, "(ERROR) @unparsed"]))


def patterns(name: str) -> dict[str, re.Pattern[str]]:
    """The regular expressions of a data file that all languages share."""
    table = tomllib.loads((_DATA / name).read_text("utf-8"))
    return {key: re.compile(pattern) for key, pattern in table.items()}


@lru_cache
def _with_suffix(suffix: str) -> list[Language]:
    return [language for language in languages() if suffix.lower() in language.suffixes]
