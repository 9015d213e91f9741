"""The encoder's results on disk, one row a text. A file that cannot be used costs only time."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from zlib import crc32

import orjson

MOST_ROWS = 1_000_000  # about 1 GB, and three times what 100,000 reviews need; the oldest go first
PASSING = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR")  # errors that are no sign of damage
TABLE = "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, result BLOB)"


class Shelf:
    """Each row ends with a checksum, since SQLite does not notice damage inside a value."""

    def __init__(self, folder: Path | None) -> None:
        self._path = folder and folder / "vectors.sqlite"

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        query = "SELECT key, result FROM results WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._use(lambda db: db.execute(query, [orjson.dumps(keys).decode()]).fetchall())
        return {
            key: row[:-4]
            for key, row in rows or ()
            if isinstance(row, bytes) and row[-4:] == _checksum(key, row[:-4])
        }

    def put(self, results: Mapping[str, bytes]) -> None:
        def write(db: sqlite3.Connection) -> None:
            rows = ((key, result + _checksum(key, result)) for key, result in results.items())
            db.executemany("REPLACE INTO results VALUES (?, ?)", rows)
            oldest = "DELETE FROM results WHERE rowid <= (SELECT max(rowid) FROM results) - ?"
            db.execute(oldest, [MOST_ROWS])

        self._use(write)

    def _use(self, work: Callable[[sqlite3.Connection], Any]) -> Any:
        """A damaged file is made again."""
        if self._path is None:
            return None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path)) as db, db:
                db.execute(TABLE)
                return work(db)
        except OSError:
            return None
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if not getattr(error, "sqlite_errorname", "").startswith(PASSING):
                with suppress(OSError):
                    self._path.unlink()
            return None


def _checksum(key: str, result: bytes) -> bytes:
    return crc32(result, crc32(str(key).encode())).to_bytes(4)
