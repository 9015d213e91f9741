"""Telling test code from production code."""

import re
from pathlib import PurePosixPath

from reqgraph.loaders.code.languages import Language, patterns
from reqgraph.loaders.code.syntax import Import

_PATTERN = patterns("testcode.toml")


def is_test(path: PurePosixPath, language: Language, imports: list[Import]) -> bool:
    """`path` starts with the imported folder's own name."""
    outside, *production = _PATTERN["production"].split(str(path), maxsplit=1)
    folders = outside.split("/") if production else path.parent.parts
    return (
        any(map(_PATTERN["folder"].fullmatch, folders))
        or (not production and bool(re.search(language.test_files, path.stem)))
        or any(re.match(language.test_imports, used.module) for used in imports)
    )
