"""A user's Cypher, run on the server itself."""

import math
import re
from itertools import accumulate
from typing import Any

from neo4j import ManagedTransaction, unit_of_work
from neo4j.exceptions import Neo4jError
from neo4j.graph import Entity, Path
from neo4j.time import Duration

from reqgraph.errors import ReqgraphError
from reqgraph.kg.neo4j.guard import TOKEN, check_cypher
from reqgraph.kg.neo4j.layout import read_root
from reqgraph.kg.neo4j.store import Neo4jStore
from reqgraph.kg.query import READ_ONLY, Answer, Request, out_of_time, within_limits

EXPLAIN = "EXPLAIN "
DEEPEST = 100  # brackets; the time limit does not stop the server's parser
BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)


def run_cypher(store: Neo4jStore, request: Request) -> Answer:
    check_cypher(request.text)
    depths = accumulate(BRACKETS.get(token[0], 0) for token in TOKEN.finditer(request.text))
    if max(depths, default=0) > DEEPEST:
        raise ReqgraphError(f"The query nests deeper than the limit of {DEEPEST} brackets.")
    parameters = dict(request.parameters)

    @unit_of_work(timeout=request.timeout)
    def work(transaction: ManagedTransaction) -> Answer:
        try:
            if transaction.run(EXPLAIN + request.text, parameters).consume().query_type != "r":
                raise ReqgraphError(READ_ONLY)
            result = transaction.run(request.text, parameters)
            rows = (_plain(dict(record)) for record in result)
            raise _Done(within_limits(list(result.keys()), rows, request))
        except Neo4jError as error:
            if "TimedOut" in (error.code or ""):
                raise out_of_time(request) from None
            said = " ".join((error.message or "").split()).replace(EXPLAIN, "", 1)[:400]
            said = re.sub(r"(?<=line 1, column )\d+", lambda n: str(int(n[0]) - len(EXPLAIN)), said)
            said = re.sub(r" \(offset: \d+\)| \^$", "", said)
            raise ReqgraphError(f"The Cypher query failed: {said}") from None

    with store.connection.session(fetch_size=min(request.limit + 1, 10_000)) as session:
        session.execute_write(read_root)  # so that a cluster's reader catches up with its writer
        try:
            return session.execute_read(work)
        except _Done as done:
            answer: Answer = done.args[0]
            return answer


class _Done(Exception):  # noqa: N818
    """Ends the transaction with a rollback; a commit would first compute all remaining rows."""


def _plain(value: Any) -> Any:
    """A node or a relationship becomes its properties, and a path the list of both in turn."""
    if isinstance(value, Path):
        steps = [step for pair in zip(value, value.nodes[1:], strict=True) for step in pair]
        return [_plain(step) for step in (value.start_node, *steps)]
    if isinstance(value, dict | Entity):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple) and not isinstance(value, Duration):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", "Infinity").replace("nan", "NaN")
    return value if value is None or isinstance(value, str | int | float) else str(value)
