"""Finding the files that people wrote in a requirements tool's folder."""

import os
from collections.abc import Iterator
from pathlib import Path

INSTALLED = {"node_modules", "site-packages", "__pycache__"}
# Only at the top: further down, "output" may well be a chapter.
GENERATED = {"output", "build", "_build", "dist"}
# Signs of a virtual environment, a cache, and StrictDoc's export folder.
SIGNS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "_cache", ".doorstop.skip-all"}


def authored(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the names of its files, parents first. Symbolic links are not followed."""
    for folder, below, names in os.walk(root):
        top = folder == str(root)
        if not top and not SIGNS.isdisjoint(below + names):
            below.clear()
            continue
        below[:] = sorted(
            name
            for name in below
            if name[0] != "." and name not in INSTALLED and not (top and name.lower() in GENERATED)
        )
        yield Path(folder), sorted(names)
