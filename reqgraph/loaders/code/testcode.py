"""Telling test code from production code."""

import re
import tomllib
from pathlib import PurePosixPath

from reqgraph.loaders.code.languages import DATA, Language
from reqgraph.loaders.code.syntax import Import

_FOLDER = re.compile(tomllib.loads((DATA / "testcode.toml").read_text("utf-8"))["folder"])


def is_test(path: PurePosixPath, language: Language, imports: list[Import]) -> bool:
    """`path` starts with the imported folder's own name."""
    return (
        any(map(_FOLDER.fullmatch, path.parent.parts))
        or bool(re.search(language.test_files, path.stem))
        or any(re.match(language.test_imports, used.module) for used in imports)
    )
