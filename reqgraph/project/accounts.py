"""Who may use the web app. Only hashes of tokens and sessions are kept, and outside the graph."""

import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from reqgraph.errors import NotFoundError, ReqgraphError, suggest
from reqgraph.kg.sqlite_file import explained

Role = Literal["viewer", "reviewer", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
SESSION_SECONDS = 14 * 86_400
LONGEST_NAME = 80
TABLES = """
CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT, token TEXT);
CREATE TABLE IF NOT EXISTS sessions (secret TEXT PRIMARY KEY, token TEXT, until REAL);
"""


class User(NamedTuple):
    """One who is not `active` has had their token revoked."""

    name: str
    role: Role
    active: bool = True

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


class Issued(NamedTuple):
    """The only time that the token is shown."""

    name: str
    role: Role
    token: str


class Accounts:
    """A session lasts only as long as the token that opened it."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "accounts.sqlite"

    def all(self) -> list[User]:
        return self._users("1") if self._path.exists() else []

    def add(self, name: str, role: Role) -> Issued:
        if not 0 < len(name := name.strip()) <= LONGEST_NAME or not name.isprintable():
            raise ReqgraphError(f"A user's name is 1 to {LONGEST_NAME} printable characters.")
        token = _new_secret()
        with self._open() as db:
            row = name, _checked(role), _hashed(token)
            if not db.execute("INSERT OR IGNORE INTO users VALUES (?, ?, ?)", row).rowcount:
                raise ReqgraphError(f"{name} exists. `reqgraph user renew` gives them a new token.")
        return Issued(name, role, token)

    def renew(self, name: str) -> Issued:
        """A new token in place of the old one."""
        token = _new_secret()
        user = self._set(name, "token", _hashed(token))
        return Issued(user.name, user.role, token)

    def revoke(self, name: str) -> User:
        """The name stays taken, since decisions bear it."""
        return self._set(name, "token", None)

    def set_role(self, name: str, role: Role) -> User:
        return self._set(name, "role", _checked(role))

    def by_token(self, token: str) -> User | None:
        return next(iter(self._users("token = ?", _hashed(token))), None)

    def by_session(self, secret: str) -> User | None:
        test = "token = (SELECT token FROM sessions WHERE secret = ? AND until > ?)"
        return next(iter(self._users(test, _hashed(secret), time.time())), None)

    def open_session(self, token: str) -> str:
        secret, now = _new_secret(), time.time()
        with self._open() as db:
            db.execute("DELETE FROM sessions WHERE until < ?", [now])
            row = _hashed(secret), _hashed(token), now + SESSION_SECONDS
            db.execute("INSERT INTO sessions VALUES (?, ?, ?)", row)
        return secret

    def close_session(self, secret: str) -> None:
        with self._open() as db:
            db.execute("DELETE FROM sessions WHERE secret = ?", [_hashed(secret)])

    def _set(self, name: str, column: str, value: str | None) -> User:
        if not (self._path.exists() and self._users("name = ?", name)):
            hint = suggest(name, (user.name for user in self.all()), listing=False)
            raise NotFoundError(f"No user is called {name}. {hint}".strip())
        with self._open() as db:
            db.execute(f"UPDATE users SET {column} = ? WHERE name = ?", [value, name])
        return self._users("name = ?", name)[0]

    def _users(self, test: str, *values: object) -> list[User]:
        with self._open() as db:
            rows = db.execute(f"SELECT * FROM users WHERE {test} ORDER BY name", values)
            return [User(name, role, token is not None) for name, role, token in rows]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with explained(self._path, OSError):
            if not self._path.exists():
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.touch(0o600)
            with closing(sqlite3.connect(self._path)) as db, db:
                db.executescript(TABLES)
                yield db


def _checked(role: Role) -> Role:
    if role not in ROLES:
        raise ReqgraphError(f"{role} is not a role. {suggest(role, ROLES)}")
    return role


def _new_secret() -> str:
    return "rg_" + secrets.token_urlsafe(32)


def _hashed(secret: str) -> str:
    """256 random bits cannot be guessed, so they need no salt and no slow hash."""
    return sha256(secret.encode(errors="replace")).hexdigest()
