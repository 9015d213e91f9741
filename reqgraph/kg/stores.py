"""Which store holds a project."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from reqgraph.kg.sqlite import SqliteStore
from reqgraph.kg.store import Store


class Server(NamedTuple):
    """A Neo4j database. Shown, it has no password, even one written into the address."""

    uri: str
    user: str = "neo4j"
    password: str = ""
    database: str | None = None

    def __repr__(self) -> str:
        address = re.sub(r"^([\w+]+://)?.*@|\?.*", r"\1", self.uri)
        return f"Neo4j at {address}" + (f" (database {self.database})" if self.database else "")


def configured_server() -> Server | None:
    settings = {name: os.environ.get(f"REQGRAPH_NEO4J_{name.upper()}") for name in Server._fields}
    given = {name: value for name, value in settings.items() if value}
    return Server(**given) if "uri" in given else None


def open_store(folder: Path, server: Server | None) -> Store:
    if server is None:
        return SqliteStore(folder)
    from reqgraph.kg.neo4j.store import Neo4jStore

    return Neo4jStore(server)
