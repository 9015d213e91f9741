"""The Store protocol on Neo4j, in managed transactions."""

from collections.abc import Callable

from neo4j import ManagedTransaction, Session
from neo4j.exceptions import ClientError

from reqgraph.errors import NotFoundError, StoreError
from reqgraph.kg.neo4j.connection import Connection
from reqgraph.kg.neo4j.layout import FORMAT, create_indexes, lock, read_root, unknown_terms
from reqgraph.kg.neo4j.reading import Conflict, Reader
from reqgraph.kg.neo4j.writing import Writer
from reqgraph.kg.store import Graph, T, Transaction
from reqgraph.kg.stores import Server

UNLOCKED_TRIES = 3


class _Unchanged(Exception):  # noqa: N818
    """Rolls back a transaction that only took the lock, so that it leaves no commit."""


class Neo4jStore:
    """Reads go to the writing server too, so that on a cluster they never miss a decision."""

    def __init__(self, server: Server) -> None:
        self.connection = Connection(server)
        self._understood = False

    def exists(self) -> bool:
        with self.connection.session() as session:
            return self._exists(session)

    def read(self, work: Callable[[Graph], T]) -> T:
        return self._read(work, lenient=False)

    def survey(self, work: Callable[[Graph], T]) -> T:
        return self._read(work, lenient=True)

    def _read(self, work: Callable[[Graph], T], *, lenient: bool) -> T:
        """Neo4j has no snapshots, so a read that a write overtakes starts again."""

        def attempt(transaction: ManagedTransaction) -> T:
            if (root := read_root(transaction)) is None:
                raise NotFoundError(
                    f"There is no project in {self.connection.server}. Start one with "
                    "`reqgraph import FILE`, or bring one with `reqgraph copy --to neo4j`."
                )
            self._check_format(transaction, root.format)
            return work(Reader(self.connection, transaction, root, lenient))

        for _ in range(UNLOCKED_TRIES):
            with self.connection.session() as session:
                try:
                    return session.execute_write(attempt)
                except Conflict:
                    continue
        return self.write(work)

    def write(self, work: Callable[[Transaction], T]) -> T:
        def attempt(transaction: ManagedTransaction) -> T:
            root = lock(transaction)
            self._check_format(transaction, root.format)
            writer = Writer(self.connection, transaction, root)
            result = work(writer)
            if not writer.finish():
                raise _Unchanged(result)
            return result

        with self.connection.session() as session:
            if not self._exists(session):
                self._prepare(session)
            try:
                return session.execute_write(attempt)
            except _Unchanged as unchanged:
                result: T = unchanged.args[0]
                return result

    def _exists(self, session: Session) -> bool:
        return session.execute_write(read_root) is not None

    def _prepare(self, session: Session) -> None:
        try:
            session.execute_write(create_indexes)
        except ClientError as error:
            if "AlreadyExists" not in (error.code or ""):  # another first writer was quicker
                raise
        session.run("CALL db.awaitIndexes()").consume()

    def _check_format(self, transaction: ManagedTransaction, found: int) -> None:
        if found != FORMAT:
            raise StoreError(
                f"{self.connection.server} has format {found}, not {FORMAT}. Upgrade reqgraph."
            )
        if not self._understood and (unknown := unknown_terms(transaction)):
            raise StoreError(
                f"{self.connection.server} uses {min(unknown)}, which this release does not know. "
                "Upgrade reqgraph."
            )
        self._understood = True
