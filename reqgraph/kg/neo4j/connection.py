"""Sessions with the server, and its failures in words."""

import logging
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from neo4j import Driver, GraphDatabase, Session
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
)

from reqgraph.errors import StoreError
from reqgraph.kg.stores import Server

RETRY_SECONDS = 10  # long enough for a cluster to elect a leader

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # or each retry is printed


class Connection:
    def __init__(self, server: Server) -> None:
        self.server = server

    @contextmanager
    def session(self, fetch_size: int = -1) -> Iterator[Session]:
        try:
            with self._driver.session(
                database=self.server.database, fetch_size=fetch_size
            ) as session:
                yield session
        except (Neo4jError, DriverError) as error:
            raise StoreError(f"{self.server}: {_explain(error)}") from None

    @cached_property
    def _driver(self) -> Driver:
        """Connects at once, so that a server which is down is not waited for."""
        if not re.fullmatch(r"(neo4j|bolt)(\+s|\+ssc)?://[^@?]+", self.server.uri):
            raise ConfigurationError
        try:
            driver = GraphDatabase.driver(
                self.server.uri,
                auth=(self.server.user, self.server.password),
                connection_timeout=10,
                max_transaction_retry_time=RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
            weakref.finalize(self, driver.close)
            driver.verify_connectivity()
        except ValueError as error:
            raise ConfigurationError from error
        return driver


def _explain(error: Exception) -> str:
    if isinstance(error, AuthError):
        return "the user or password is wrong. Set REQGRAPH_NEO4J_USER and REQGRAPH_NEO4J_PASSWORD."
    if isinstance(error, ConfigurationError):
        return (
            "REQGRAPH_NEO4J_URI must name a host that exists, as in neo4j://localhost:7687, "
            "neo4j+s://HOST or bolt://HOST, with no user or password in it."
        )
    if isinstance(error, IncompleteCommit):
        return "the connection broke during a commit, so all or none of it landed. Run it again."
    if isinstance(error, Neo4jError):
        return f"{' '.join((error.message or '').split()).rstrip('.')}. Nothing was changed."
    return (
        "the server does not answer, and nothing was changed. Check that it runs, and that the "
        "address has +s exactly when the server uses TLS with a certificate that you trust."
    )
