"""SPARQL on a copy in Oxigraph."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pyoxigraph import Literal, NamedNode, QueryBoolean, QuerySolutions, QueryTriples, Store

from reqgraph.errors import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.query import Answer, DamagedCopyError, Request, within_limits
from reqgraph.kg.query.results import serialised
from reqgraph.kg.views import LINK_SOURCE, quads
from reqgraph.ontology.batch import Node
from reqgraph.ontology.schema import PREFIXES, XSD, Schema

SCRATCH = ()
# Strings, IRIs, comments and escapes are matched only so that a `$name` inside them is left alone.
TOKENS = re.compile(
    r"""(?P<quote>\"\"\"|'''|"|')(?:\\.|(?!(?P=quote))[^\\])*+(?P=quote)?"""
    r"|<(?:[A-Za-z][\w+.-]*:|#)[^<>\s]*>|#[^\r\n]*|\\.|\$(?P<name>\w+)",
    re.DOTALL,
)
UPDATE = re.compile(r"(?im)(^|>)[ \t]*+(INSERT|DELETE|LOAD|CLEAR|DROP|CREATE|ADD|MOVE|COPY|WITH)\b")


def load(
    path: Path, schema: Schema, stale: Collection[str], nodes: list[Node], links: list[Link]
) -> None:
    new = not path.exists()
    store = Store(path)
    if new:
        store.bulk_extend(
            quad for part in (schema.axioms, quads(schema, nodes, links)) for quad in part
        )
    else:
        patch(store, schema, stale, nodes, links)
    store.flush()
    for log in path.glob("LOG.old.*"):  # RocksDB leaves 140 kB of them with each patch
        log.unlink()


def patch(
    store: Store, schema: Schema, stale: Collection[str], nodes: list[Node], links: list[Link]
) -> None:
    for node in map(NamedNode, stale):
        holders = [quad.subject for quad in store.quads_for_pattern(None, LINK_SOURCE, node)]
        for subject in (node, *holders):
            for quad in list(store.quads_for_pattern(subject, None, None)):
                store.remove(quad)
    store.extend(quads(schema, nodes, links))


def answer(copy: Path | Store, request: Request) -> Answer:
    try:
        result = _run(Store.read_only(str(copy)) if isinstance(copy, Path) else copy, request)
        if request.accept:
            return serialised(result, request)
        if isinstance(result, QueryBoolean):
            return Answer(["ask"], [{"ask": bool(result)}], False)
        if isinstance(result, QuerySolutions):
            columns = [variable.value for variable in result.variables]
        else:
            columns = ["subject", "predicate", "object"]
        rows = (dict(zip(columns, map(_plain, row), strict=True)) for row in result)
        return within_limits(columns, rows, request)
    except (OSError, RuntimeError, SyntaxError, ValueError) as error:
        if re.match("Corruption|IO error", str(error)):
            raise DamagedCopyError(f"{copy} cannot be read: {_brief(error)}") from error
        raise ReqgraphError(f"The SPARQL query failed: {_brief(error)}") from error


def _run(store: Store, request: Request) -> QuerySolutions | QueryBoolean | QueryTriples:
    text = _bind(request.text, request.parameters)
    try:
        _refuse_service(text)
        return store.query(text, prefixes=PREFIXES, **_dataset(request))
    except SyntaxError as error:
        if UPDATE.search(text):
            raise ReqgraphError(
                "Queries are read-only: use SELECT, ASK, CONSTRUCT or DESCRIBE."
            ) from error
        raise ReqgraphError(f"The query is not valid SPARQL: {_brief(error)}") from error


def _dataset(request: Request) -> dict[str, Any]:
    """A request that names any graph describes the whole dataset, in place of FROM."""
    if not request.default_graphs and not request.named_graphs:
        return {}
    try:
        return {
            "default_graph": [NamedNode(uri) for uri in request.default_graphs],
            "named_graphs": [NamedNode(uri) for uri in request.named_graphs],
        }
    except ValueError as error:
        raise ReqgraphError(f"A graph must be named by an absolute URI: {error}.") from error


def _bind(text: str, parameters: Mapping[str, Any]) -> str:
    """Oxigraph substitutes only selected variables, so each `$name` is written as a literal."""
    unused, uses = set(parameters), Counter(re.findall(r"[$?](\w+)", text) if "?" in text else ())

    def replace(token: re.Match[str]) -> str:
        name = token["name"]
        if name not in parameters:
            # `$x` is also a way to write `?x`, but not a lone one among the other kind.
            if uses[name] == 1:
                raise ReqgraphError(f"The query needs a parameter: --param {name}=VALUE")
            return token[0]
        if not isinstance(parameters[name], str | int | float):
            raise ReqgraphError(f"${name} must be a text, a number or a boolean in SPARQL.")
        unused.discard(name)
        value = parameters[name]
        return f" {value if type(value) is int else Literal(value)} "  # bare, as LIMIT needs

    bound = TOKENS.sub(replace, text)
    if unused:
        raise ReqgraphError(f"The query has no ${min(unused)}.")
    return bound


def _refuse_service(text: str) -> None:
    """Oxigraph cannot be told to stay off the network, and no pattern finds every SERVICE clause.

    So its own parser decides: misspelt, the word is still a valid name or string, but no keyword.
    """
    misspelt = re.sub(r"(?i)(servic)e", r"\1z", text)
    if misspelt != text:
        try:
            Store().query(misspelt, prefixes=PREFIXES)
        except SyntaxError as error:
            raise ReqgraphError(
                "The query uses SERVICE, which is refused because queries reach no network, "
                f"or it is not valid SPARQL: {_brief(error)}"
            ) from error


def _brief(error: Exception) -> str:
    """Oxigraph ends a syntax error with every Unicode range that could have followed."""
    message = str(error).partition("\n")[0]
    return message if len(message) < 160 else message.partition(": expected")[0]


def _plain(term: object) -> object:
    if isinstance(term, Literal):
        kind = term.datatype.value.removeprefix(XSD)
        if kind == "boolean":
            return term.value == "true"
        try:
            if kind == "integer" and abs(int(term.value)) < 2**63:
                return int(term.value)
            if kind in ("decimal", "double", "float") and math.isfinite(float(term.value)):
                return float(term.value)
        except ValueError:
            return term.value  # a query may build "abc"^^xsd:integer
    if isinstance(term, Literal | NamedNode):
        return term.value
    return None if term is None else str(term)
