"""The process that answers one query: a request on standard input, a reply on standard output."""

import faulthandler
import gc
import json
import os
import sys
from importlib import import_module
from itertools import islice
from pathlib import Path

from reqgraph.errors import ReqgraphError
from reqgraph.kg.query import Answer, Request
from reqgraph.kg.query.copies import Engine, current_copy
from reqgraph.kg.stores import Server, open_store


def answer(folder: Path, server: Server | None, request: Request) -> Answer:
    engine: Engine = import_module(f"reqgraph.kg.query.{request.language}")
    with current_copy(
        open_store(folder, server), engine, folder / "cache" / request.language
    ) as copy:
        # A watchdog in C: it fires inside an engine's native code, and after the caller has died.
        faulthandler.dump_traceback_later(request.timeout, exit=True)
        columns, found = engine.select(copy, request.text, request.parameters)
        rows = list(islice(found, request.limit + 1))
        faulthandler.cancel_dump_traceback_later()
    columns = columns or list(dict.fromkeys(name for row in rows for name in row))
    return Answer(columns, rows[: request.limit], len(rows) > request.limit)


def main() -> None:
    gc.disable()  # one query, then the process ends
    with os.fdopen(os.dup(1), "w") as out:
        os.dup2(2, 1)  # what an engine prints must not end up in the reply
        reply: Answer | str
        try:
            server, request = json.load(sys.stdin)
            reply = answer(Path(sys.argv[1]), server and Server(*server), Request(*request))
        except (ReqgraphError, OSError) as error:
            reply = str(error)
        out.write(json.dumps(reply))
    os._exit(0)  # the copy was only read, and a Java runtime takes long to wind down


if __name__ == "__main__":
    main()
