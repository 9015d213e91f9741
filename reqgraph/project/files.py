"""Files that reqgraph writes for its users."""

import os
from pathlib import Path

from reqgraph.errors import ReqgraphError


def write_whole(path: Path, content: bytes) -> None:
    """The file appears complete or stays as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise ReqgraphError(f"{path} cannot be written: {error.strerror}.") from error


def write_browser_files(folder: Path) -> list[Path]:
    from reqgraph.kg.neo4j.browser import browser_files

    files = {folder / name: content for name, content in browser_files().items()}
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        write_whole(path, content)
    return list(files)
