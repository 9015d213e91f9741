"""The team's `settings.toml`. People write it; reqgraph only reads it."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reqgraph.errors import ReqgraphError, suggest

FILE_NAME = "settings.toml"
SECTIONS = ("risk", "plan", "check")
WANTED = {bool: "true or false", float: "a number of 0 or more", str: "a text", list: "a list"}


def read_settings(path: Path, section: str, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """`defaults` under what the file's section says. They also give the names and their types."""
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (ValueError, RecursionError) as error:
        raise ReqgraphError(f"{path} is not TOML in UTF-8: {error}.") from error
    for name, table in tables.items():
        if name not in SECTIONS or not isinstance(table, dict):
            known = ", ".join(f"[{known}]" for known in SECTIONS)
            raise ReqgraphError(f"{path}: {name} is not a section. The sections are {known}.")
    given = tables.get(section, {})
    for name, value in given.items():
        if name not in defaults:
            raise ReqgraphError(f"{path}: [{section}] has no {name}. {suggest(name, defaults)}")
        kind = _kind(defaults[name])
        if _kind(value) is not kind or (kind is float and not 0 <= value < math.inf):
            raise ReqgraphError(f"{path}: [{section}] {name} must be {WANTED[kind]}.")
    return {**defaults, **given}


def _kind(value: object) -> type:
    return float if type(value) is int else type(value)
