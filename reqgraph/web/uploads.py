"""Files that people send, kept for a while under names that the server chose."""

import re
import secrets
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from typing import NamedTuple

from anyio import open_file

from reqgraph.errors import NotFoundError, ReqgraphError

KEPT = 20
UNFIT = re.compile(r'[/\\:*?"<>|]|^[\s.]|[\s.]$')


class Upload(NamedTuple):
    id: str
    name: str
    size: int


class Uploads:
    """Each has a folder of its own, so a file that includes others finds none."""

    def __init__(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self._folder = folder
        self._paths: dict[str, Path] = {}

    async def receive(self, name: str, content: AsyncIterator[bytes]) -> Upload:
        if UNFIT.search(name) or not name.isprintable() or not 0 < len(name.encode()) <= 200:
            raise ReqgraphError("The name must be a plain file name of up to 200 bytes.")
        key = secrets.token_hex(8)
        path = self._folder / key / name
        path.parent.mkdir(parents=True)
        try:
            async with await open_file(path, "wb") as file:
                async for piece in content:
                    await file.write(piece)
        except BaseException:
            shutil.rmtree(path.parent)
            raise
        self._paths[key] = path
        for old in list(self._paths)[:-KEPT]:
            shutil.rmtree(self._paths.pop(old).parent, ignore_errors=True)
        return Upload(key, name, path.stat().st_size)

    def path(self, key: str) -> Path:
        if key not in self._paths:
            raise NotFoundError("That upload is no longer kept. Send the file again.")
        return self._paths[key]
