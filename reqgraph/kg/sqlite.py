"""The embedded store: one SQLite file in the project folder."""

import sqlite3
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import orjson

from reqgraph.errors import NotFoundError, StoreError
from reqgraph.kg import sqlite_file
from reqgraph.kg.links import Link, Status
from reqgraph.kg.store import Graph, Names, Remembering, T, Transaction, schema_of
from reqgraph.ontology.batch import Node

FILE_NAME = "graph.sqlite"
FORMAT = 1
TABLES = f"""
CREATE TABLE nodes (
    uri TEXT PRIMARY KEY, kind TEXT, id TEXT, source TEXT, part TEXT, digest TEXT,
    retired INTEGER, properties TEXT
);
CREATE INDEX nodes_kind ON nodes (kind);
CREATE INDEX nodes_source ON nodes (source);
CREATE INDEX nodes_id ON nodes (id);
CREATE TABLE links (
    id TEXT PRIMARY KEY, source TEXT, relation TEXT, target TEXT, status TEXT, suspect INTEGER,
    retired INTEGER, stated_in TEXT, stated_basis TEXT, service TEXT, method TEXT, run TEXT,
    score REAL, evidence TEXT, verdict TEXT, decided_by TEXT, decided_at TEXT, basis TEXT
);
CREATE INDEX links_source ON links (source);
CREATE INDEX links_target ON links (target);
CREATE INDEX links_relation ON links (relation, status);
CREATE TABLE revisions (number INTEGER PRIMARY KEY, token TEXT UNIQUE);
INSERT INTO revisions VALUES (0, hex(randomblob(12)));
CREATE TABLE touched (uri TEXT PRIMARY KEY, revision INTEGER) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
"""
AMONG = "IN (SELECT value FROM json_each(?))"


class SqliteStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        self._understood = False

    def exists(self) -> bool:
        return self.path.exists()

    def read(self, work: Callable[[Graph], T]) -> T:
        if not self.exists():
            raise NotFoundError(
                f"There is no project in {self.path.parent}. "
                "Start one with `reqgraph import FILE`, or name another with --project."
            )
        return sqlite_file.read(self.path, lambda db: work(self._checked(db)))

    survey = read

    def write(self, work: Callable[[Transaction], T]) -> T:
        def commit(db: sqlite3.Connection) -> T:
            result = work(transaction := self._checked(db))
            transaction.commit()
            return result

        if not self.exists():
            sqlite_file.create(self.path, TABLES)
        return sqlite_file.write(self.path, commit)

    def _checked(self, db: sqlite3.Connection) -> "_Transaction":
        """A later release may add classes and relations, and keep the format."""
        (found,) = db.execute("PRAGMA user_version").fetchone()
        if found != FORMAT:
            fix = "Upgrade reqgraph." if found > FORMAT else "It is no reqgraph project."
            raise StoreError(f"{self.path} has format {found}, not {FORMAT}. {fix}")
        transaction = _Transaction(db)
        if not self._understood:
            schema = schema_of(transaction)
            unknown = _distinct(db, "nodes", "kind") - schema.classes.keys()
            if unknown := unknown | _distinct(db, "links", "relation") - schema.relations.keys():
                raise StoreError(
                    f"{self.path} uses {min(unknown)}, which this release does not know. "
                    "Upgrade reqgraph."
                )
            self._understood = True
        return transaction


class _Transaction(Remembering):
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.touched: set[str] = set()

    def nodes(
        self,
        *,
        uris: Names = None,
        kinds: Names = None,
        sources: Names = None,
        ids: Names = None,
        retired: bool | None = False,
        brief: bool = False,
    ) -> list[Node]:
        rows = self._select(
            f"uri, kind, id, source, part, digest, retired, {'NULL' if brief else 'properties'}",
            "nodes",
            {"uri": uris, "id": ids, "source": sources, "kind": kinds},
            {"retired = ?": retired},
        )
        return [
            Node._make((*row[:6], bool(row[6]), {} if brief else _parsed(row[7]))) for row in rows
        ]

    def links(
        self,
        *,
        ids: Names = None,
        relations: Names = None,
        statuses: Collection[Status] | None = None,
        touching: Names = None,
        stated_in: str | None = None,
        service: str | None = None,
        suspect: bool | None = None,
        retired: bool | None = False,
    ) -> list[Link]:
        conditions = {
            "retired = ?": retired,
            "service = ?": service,
            "suspect = ?": suspect,
            "? IN (SELECT key FROM json_each(stated_in))": stated_in,
        }
        rows = {
            row[0]: row
            for end in (("source",) if touching is None else ("source", "target"))
            for row in self._select(
                "*",
                "links",
                {"id": ids, end: touching, "relation": relations, "status": statuses},
                conditions,
            )
        }
        return [
            Link._make((*row[:5], bool(row[5]), bool(row[6]), _parsed(row[7]), *row[8:]))
            for row in sorted(rows.values())
        ]

    def revision(self) -> str:
        return str(self.db.execute("SELECT token, max(number) FROM revisions").fetchone()[0])

    def changes_since(self, revision: str) -> set[str] | None:
        known = self.db.execute("SELECT number FROM revisions WHERE token = ?", [revision])
        if (number := known.fetchone()) is None:
            return None
        return {
            uri for (uri,) in self.db.execute("SELECT uri FROM touched WHERE revision > ?", number)
        }

    def put_nodes(self, nodes: Collection[Node]) -> None:
        rows = ((*node[:7], _json(dict(node.properties))) for node in nodes)
        self.db.executemany("REPLACE INTO nodes VALUES (?,?,?,?,?,?,?,?)", rows)
        self._touch(node.uri for node in nodes)

    def put_links(self, links: Collection[Link]) -> None:
        rows = ((*link[:7], _json(dict(link.stated_in)), *link[8:]) for link in links)
        self.db.executemany(
            f"REPLACE INTO links VALUES ({','.join('?' * len(Link._fields))})", rows
        )
        self._touch(link.source for link in links)

    def delete_nodes(self, uris: Collection[str]) -> None:
        self.db.execute(f"DELETE FROM nodes WHERE uri {AMONG}", [_json(list(uris))])
        self._touch(uris)

    def delete_links(self, links: Collection[Link]) -> None:
        self.db.execute(f"DELETE FROM links WHERE id {AMONG}", [_json([link.id for link in links])])
        self._touch(link.source for link in links)

    def commit(self) -> None:
        if self.touched:
            added = self.db.execute("INSERT INTO revisions (token) VALUES (hex(randomblob(12)))")
            self.db.execute(
                "REPLACE INTO touched SELECT value, ? FROM json_each(?)",
                [added.lastrowid, _json(sorted(self.touched))],
            )
        self.db.execute("COMMIT")

    def _touch(self, uris: Iterable[str]) -> None:
        self.touched.update(uris)
        self.results.clear()

    def _select(
        self, columns: str, table: str, among: dict[str, Names], conditions: dict[str, Any]
    ) -> Iterable[Any]:
        """`among` has its most selective column first; `+` keeps SQLite off other indexes."""
        given = [(column, values) for column, values in among.items() if values is not None]
        tests = {
            f"{'+' if place else ''}{column} {AMONG}": _json(list(values))
            for place, (column, values) in enumerate(given)
        }
        tests |= {test: value for test, value in conditions.items() if value is not None}
        query = f"SELECT {columns} FROM {table} WHERE {' AND '.join(tests) or 1} ORDER BY 1"
        return self.db.execute(query, list(tests.values()))


def _json(value: object) -> str:
    return orjson.dumps(value).decode()


def _parsed(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:  # SQLite has no checksums
        raise sqlite3.DatabaseError from error


def _distinct(db: sqlite3.Connection, table: str, column: str) -> set[str]:
    """One step in the column's index for each value, where DISTINCT may read all of it."""
    first = f"SELECT min({column}) FROM {table}"
    query = (
        f"WITH found (value) AS ({first} UNION ALL "
        f"SELECT ({first} WHERE {column} > value) FROM found WHERE value NOT NULL) "
        "SELECT value FROM found WHERE value NOT NULL"
    )
    return {str(value) for (value,) in db.execute(query)}
