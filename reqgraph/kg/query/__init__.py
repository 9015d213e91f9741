"""Read-only Cypher and SPARQL, each run in a process of its own that a time limit can end."""

import json
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph.kg.stores import Server

Language = Literal["cypher", "sparql"]

ROW_LIMIT = 10_000
TIME_LIMIT = 30.0
MAX_LENGTH = 100_000
MEMORY_GB = 4
READ_ONLY = "Queries are read-only. Use import, link, approve and reject to change the graph."


class Request(NamedTuple):
    language: Language
    text: str
    parameters: Mapping[str, Any]
    limit: int
    timeout: float


class Answer(NamedTuple):
    """`cut` is true when the query had more rows than the limit; `notes` name likely slips."""

    columns: list[str]
    rows: list[dict[str, Any]]
    cut: bool
    notes: tuple[str, ...] = ()


def out_of_time(request: Request) -> ReqgraphError:
    return ReqgraphError(
        f"The query was stopped at the time limit of {request.timeout:g} s. "
        "Narrow it, or raise --timeout."
    )


def check_request(request: Request) -> None:
    if len(request.text) > MAX_LENGTH:
        raise ReqgraphError(f"The query is longer than the limit of {MAX_LENGTH:,} characters.")
    if not 1 <= request.limit <= 10**9 or not 0 < request.timeout <= 86_400:
        raise ReqgraphError(
            "The row limit must be 1 to a billion, and the time limit at most a day."
        )
    try:
        json.dumps(request.parameters, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise ReqgraphError(f"A parameter must be a JSON value: {error}.") from error


def query_copy(folder: Path, server: "Server | None", request: Request) -> Answer:
    cache = folder / "cache"
    cache.mkdir(parents=True, exist_ok=True)
    worker = subprocess.run(
        [sys.executable, "-P", "-m", "reqgraph.kg.query.worker", folder.resolve()],
        input=json.dumps([server, request]).encode(),
        capture_output=True,
        cwd=cache,  # ArcadeDB writes its log into the working folder
        check=False,
    )
    if worker.returncode == 0:
        reply = json.loads(worker.stdout)
        if isinstance(reply, str):
            raise ReqgraphError(reply)
        return Answer(*reply)
    if b"Timeout (" in worker.stderr:
        raise out_of_time(request)
    last_words = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300]
    raise ReqgraphError(
        f"The query engine stopped; the query may nest too deeply or need over {MEMORY_GB} GB. "
        + last_words
    )
