"""Files that reqgraph writes for its users."""

import os
from contextlib import suppress
from pathlib import Path

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Store


def write_whole(path: Path, content: bytes) -> None:
    """The file appears complete or stays as it was."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(
                file.fileno()
            )  # or a power cut could leave an empty file in the old one's place
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise ReqgraphError(f"{path} cannot be written: {error.strerror}.") from error


def as_json(value: object, options: int = 0) -> bytes:
    """Records become objects."""
    return orjson.dumps(value, lambda record: record._asdict(), options)


def spare_sources(store: Store, root: Path, path: Path) -> None:
    """No export holds all that an imported file does, so none takes its place."""
    for source in store.read(lambda graph: graph.nodes(kinds=["Source"], retired=None)):
        if path.is_file() and (root / source.text("location")).resolve() == path.resolve():
            raise ReqgraphError(
                f"{path} is a source of the project, so it is not overwritten. "
                "Name another file, or move this one away."
            )


def write_browser_files(folder: Path) -> list[Path]:
    from reqgraph.kg.neo4j.browser import browser_files

    files = {folder / name: content for name, content in browser_files().items()}
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        write_whole(path, content)
    return list(files)
