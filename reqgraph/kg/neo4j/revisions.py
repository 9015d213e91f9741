"""Telling reqgraph's own commits, whose changes it logs, from those made elsewhere."""

import re
from base64 import b64decode
from collections.abc import Collection

import orjson
from neo4j import ManagedTransaction

from reqgraph.kg.neo4j.connection import Connection
from reqgraph.kg.neo4j.layout import Root, read_root

LOGGED = 500  # URIs; the log is one property, rewritten by each commit
# A bookmark of Neo4j 5: a list of one database's UUID and its last transaction, in PackStream.
BOOKMARK = re.compile(rb"\x91\xcc\x10.{16}([\x00-\x7f]|[\xc9-\xcb].{2,8})\x90", re.DOTALL)


def revision_of(connection: Connection, transaction: ManagedTransaction, root: Root) -> str:
    """The last own commit, and a mark that changes with every other one.

    Community shows its last transaction only in bookmarks, whose form is not promised. One that
    cannot be read is the mark as a whole, so that every commit counts as made elsewhere.
    """
    with connection.session() as session:
        session.execute_write(lambda other: other.run("RETURN 1").consume())
        mark = " ".join(sorted(session.last_bookmarks().raw_values))
    found = re.fullmatch(r"FB:((?:[\w+/]{4})*(?:[\w+/=]{4}))", mark)
    packed = BOOKMARK.fullmatch(b64decode(found[1])) if found else None
    if packed and read_root(transaction) == root:
        mark = str(int.from_bytes(packed[1][1:] or packed[1]) - root.number)
    return f"{root.token} {mark}"


def changes_between(earlier: str, now: str, root: Root) -> set[str] | None:
    (token, _, mark), (_, _, current_mark) = earlier.partition(" "), now.partition(" ")
    log: list[tuple[str, list[str]]] = [*orjson.loads(root.changes), (root.token, [])]
    starts = [start for start, _ in log]
    if mark != current_mark or token not in starts:
        return None
    return {uri for _, uris in log[starts.index(token) :] for uri in uris}


def logged(root: Root, touched: Collection[str]) -> str:
    """The log with one more commit: each entry has the token before it and what it touched."""
    log = [*orjson.loads(root.changes), (root.token, sorted(touched))]
    while sum(len(uris) for _, uris in log) > LOGGED:
        log.pop(0)
    return orjson.dumps(log).decode()
