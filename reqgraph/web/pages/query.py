"""Cypher and SPARQL, with the answer as a table or a drawing."""

import os
from collections.abc import Iterator
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Query, Request, Response
from markupsafe import Markup

from reqgraph.errors import ReqgraphError
from reqgraph.kg.exports.tables import cell_text
from reqgraph.kg.query import MAX_LENGTH, Answer, Language
from reqgraph.kg.query.questions import saved_question, saved_questions
from reqgraph.kg.store import Graph, schema_of
from reqgraph.kg.stores import Server
from reqgraph.pages import words
from reqgraph.pages.neighbours import Box, Edge, draw
from reqgraph.project.names import names_of
from reqgraph.project.views.traces import group_of, name_of
from reqgraph.web.api.querying import MOST_ROWS, Asking, ask
from reqgraph.web.pages.items import GROUPS
from reqgraph.web.pages.rendering import Number, addresses, leaf, new_router, page
from reqgraph.web.site import Viewer

router = new_router()
DRAWN = 40  # items; more make a hairball


@router.get("/query")
def query(
    request: Request,
    caller: Viewer,
    language: Language = "cypher",
    text: Annotated[str, Query(max_length=MAX_LENGTH)] = "",
    saved: str = "",
    view: Literal["table", "drawing"] = "table",
    p: Number = 1,
) -> Response:
    question = saved_question(saved) if saved else None
    given = request.query_params
    parameters = {name: given.get(name, "") for name in (question.parameters if question else ())}
    asked = Asking(
        language=language, text="" if saved else text, saved=saved, parameters=parameters
    )
    answer, error = None, None
    if caller.project.exists():
        caller.project.warm_queries()
        try:
            answer = ask(caller, asked) if (saved or text) and all(parameters.values()) else None
        except ReqgraphError as failure:
            error = str(failure)
    text = getattr(question, language) if question else text

    def facts(graph: Graph) -> dict[str, Any]:
        if answer is None:
            return {}
        names, shown = names_of(graph), leaf(answer.rows, p)
        cells = [[cell_text(row.get(column)) for column in answer.columns] for row in shown.items]
        named = {cell: names.exactly(cell) for row in cells for cell in row}
        uris = {cell: nodes[0].uri for cell, nodes in named.items() if len(nodes) == 1}
        drawn = _drawing(graph, answer) if view == "drawing" else (None, 0)
        return {"shown": shown, "cells": cells, "uris": uris, "drawing": drawn[0], "more": drawn[1]}

    server = caller.project.server
    return page(
        request,
        caller,
        "query",
        facts,
        asked=asked,
        text=text,
        view_as=view,
        answer=answer,
        error=error,
        questions=saved_questions(),
        most=MOST_ROWS,
        browser=_in_browser(server, text) if server and language == "cypher" and text else None,
    )


def _in_browser(server: Server, text: str) -> str:
    """Neo4j Browser's address with the query in its editor. It never has the password."""
    host = urlsplit(server.uri).hostname or ""
    usual = f"http://{f'[{host}]' if ':' in host else host}:7474/browser/"
    address = os.environ.get("REQGRAPH_NEO4J_BROWSER")
    given = {"dbms": None if address else server.uri, "db": server.database, "cmd": "edit"}
    parameters = {name: value for name, value in given.items() if value} | {"arg": text}
    return f"{address or usual}?{urlencode(parameters, quote_via=quote)}"


def _drawing(graph: Graph, answer: Answer) -> tuple[Markup | None, int]:
    """The items that the rows name with the links among them, and how many more are named."""
    names = names_of(graph)
    named = (names.exactly(text) for text in _texts(answer.rows))
    uris = list(dict.fromkeys(nodes[0].uri for nodes in named if len(nodes) == 1))
    nodes = {node.uri: node for node in graph.nodes(uris=uris[:DRAWN], retired=None)}
    if not nodes:
        return None, 0
    columns: dict[str, list[Box]] = {group: [] for group in GROUPS}
    for node in map(nodes.__getitem__, uris[:DRAWN]):
        group = group_of(schema_of(graph), node)
        columns[group].append(Box(node.uri, name_of(node), words(node.kind), group, node.id))
    edges = [
        Edge(
            link.source,
            link.target,
            link.status,
            f"{nodes[link.source].id} {words(link.relation)} {nodes[link.target].id}",
        )
        for link in graph.links(touching=nodes)
        if link.status != "rejected" and link.source in nodes and link.target in nodes
    ]
    return draw(columns.values(), edges, addresses(graph)), len(uris) - len(nodes)


def _texts(value: object) -> Iterator[str]:
    """A node is told by its URI alone, and not by its other properties."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and "digest" in value and "uri" in value:
        yield str(value["uri"])
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
