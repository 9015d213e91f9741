"""The command line: it parses, calls `Project` and prints."""

import gc
import os
import sys
from importlib import import_module

from reqgraph.cli.app import app
from reqgraph.cli.output import printable
from reqgraph.errors import ReqgraphError
from reqgraph.project.bulk import THRESHOLD

# Importing a module adds its commands, and the help lists them in that order.
for module in (
    "importing",
    "comparing",
    "looking",
    "listing",
    "queue",
    "deciding",
    "ontology",
    "llm",
    "querying",
    "impact",
    "planning",
    "matrix",
    "checking",
    "report",
    "serving",
    "sharing",
):
    import_module(f"reqgraph.cli.{module}")
import_module("reqgraph.cli.training")
import_module("reqgraph.cli.learning")


def main() -> None:
    gc.set_threshold(THRESHOLD)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        if any(
            os.fsencode(word).decode(errors="ignore") != word
            for word in sys.argv
            if os.name == "posix"
        ):
            raise ReqgraphError("An argument is not valid UTF-8.")
        app(prog_name="reqgraph")
    except (ReqgraphError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
