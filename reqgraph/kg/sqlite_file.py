"""A SQLite file in WAL mode, on a disk that may be full, read-only or damaged."""

import errno
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from reqgraph.errors import StoreError

T = TypeVar("T")

WAIT_SECONDS = 120
FULL = "cannot be written, as the disk is full or failing. Free some space"
READ_ONLY = "is where you may not write. Get the permission, or work on a copy of its folder"
DAMAGED = "is damaged. Put a copy in its place, or restore a backup into a new folder"
CAUSES = {
    sqlite3.SQLITE_BUSY: "is busy. Another command is writing to it; try again when that ends",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions, and the space on its disk",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_FULL: FULL,
    sqlite3.SQLITE_IOERR: FULL,
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_READONLY: READ_ONLY,
}
SYSTEM_CAUSES = {errno.ENOSPC: FULL, errno.EACCES: READ_ONLY, errno.EROFS: READ_ONLY}


@contextmanager
def explained(path: Path, *also: type[OSError]) -> Iterator[None]:
    """SQLite's failures, and `also` the system's, with their cause and fix."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise failure(path, CAUSES.get(_code(error), f"cannot be read: {error}")) from error
    except also as error:
        cause = SYSTEM_CAUSES.get(error.errno or 0, f"cannot be written: {error.strerror}")
        raise failure(path, cause) from error


def failure(path: Path, cause: str) -> StoreError:
    return StoreError(f"{path} {cause}. Nothing was changed.")


def create(path: Path, tables: str) -> None:
    """The file appears whole, so nobody opens a half-made one."""
    from filelock import FileLock

    draft = path.with_suffix(".draft")
    with explained(path, OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if path.exists():
                return
            # SQLite would play the log of a deleted file into the new one.
            for file in (*_with_logs(path), *_with_logs(draft)):
                file.unlink(missing_ok=True)
            try:
                with closing(sqlite3.connect(draft)) as db:
                    db.executescript(f"BEGIN; {tables} COMMIT; PRAGMA journal_mode = WAL")
                draft.rename(path)
            finally:
                for file in _with_logs(draft):
                    file.unlink(missing_ok=True)


def write(path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    """`work` commits."""
    if not _writable(path):
        raise failure(path, READ_ONLY)
    with explained(path), closing(_begin(path, "IMMEDIATE")) as db:
        return work(db)


def read(path: Path, work: Callable[[sqlite3.Connection], T]) -> T:
    """Even a reader makes SQLite write beside the file. Where it cannot, and no log holds a later
    state, the file is read without locks, and again if someone changed it meanwhile."""
    with explained(path):
        while True:
            before = _version(path)
            if _writable(path) or _logged(path):
                try:
                    db = _begin(path, "DEFERRED")
                except sqlite3.OperationalError as error:
                    if _logged(path) or _code(error) == sqlite3.SQLITE_BUSY:
                        raise
                else:
                    with closing(db):
                        return work(db)
            try:
                with closing(_begin(path, "DEFERRED", "?immutable=1")) as db:
                    result = work(db)
            except Exception:
                if _version(path) == before:
                    raise
            if _version(path) == before:
                return result


def _begin(path: Path, mode: str, options: str = "") -> sqlite3.Connection:
    place = path.absolute().as_uri() + options if options else path
    db = sqlite3.connect(place, WAIT_SECONDS, isolation_level=None, uri=bool(options))
    try:
        db.executescript(f"PRAGMA synchronous = FULL; PRAGMA cache_size = -64000; BEGIN {mode}")
    except BaseException:
        db.close()
        raise
    return db


def _writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _logged(path: Path) -> bool:
    try:
        return _with_logs(path)[1].stat().st_size > 0
    except FileNotFoundError:
        return False


def _version(path: Path) -> tuple[int, int]:
    return (found := path.stat()).st_mtime_ns, found.st_size


def _with_logs(path: Path) -> list[Path]:
    return [path.with_name(path.name + end) for end in ("", "-wal", "-shm", "-journal")]


def _code(error: sqlite3.Error) -> int:
    """Python's own errors, as for a text that is not UTF-8, have none."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)) & 0xFF
