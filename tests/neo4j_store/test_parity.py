"""One project in both stores answers alike."""

import shutil
import socket
from pathlib import Path

import pytest
from conftest import live_a_little

from reqgraph import Project, ReqgraphError
from reqgraph.kg.neo4j.guard import check_cypher
from reqgraph.kg.query.questions import saved_questions

EVERYDAY = Path(__file__).with_name("everyday.cypher").read_text().splitlines()


@pytest.fixture(scope="module")
def twins(server, built_demo, tmp_path_factory):
    folder = shutil.copytree(built_demo, tmp_path_factory.mktemp("twins") / "bank")
    embedded = Project(folder / ".reqgraph", user="reviewer")
    live_a_little(embedded, folder)
    with pytest.MonkeyPatch.context() as patch:
        server.start_empty(patch)
        Project(embedded.folder).copy("neo4j")
        return embedded, Project(folder / "on-neo4j")


@pytest.mark.parametrize("query", EVERYDAY, ids=range(1, len(EVERYDAY) + 1))
def test_everyday_cypher(twins, query):
    embedded, neo4j = (project.cypher(query) for project in twins)
    assert neo4j.rows and embedded == neo4j


@pytest.mark.parametrize("question", saved_questions(), ids=lambda question: question.name)
def test_saved_questions(twins, question):
    values = {"key": "PAY-3", "path": "LimitPolicy.java"}
    given = {name: values[name] for name in question.parameters}
    expected, neo4j = twins[0].ask(question.name, **given), twins[1]
    assert expected.rows and neo4j.ask(question.name, **given) == expected
    assert neo4j.query("cypher", *neo4j.saved("cypher", question.name, given)) == expected


def test_listings(twins):
    embedded, neo4j = ((p.status(), p.requirements(), p.links(), p.show("AUTH-2")) for p in twins)
    assert embedded == neo4j


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (n) DETACH DELETE n",
        "CALL { CREATE (:X) } RETURN 1",
        "CREATE INDEX FOR (n:X) ON (n.a)",
        "ALTER CURRENT USER SET PASSWORD FROM 'a' TO 'b'",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-1'",
        "LOAD CSV FROM 'ADDRESS' AS row RETURN row",
        "load /* it's */ // \"\n\u2003csv FROM 'ADDRESS' AS row RETURN row",
        "\\u004cOAD CSV FROM 'ADDRESS' AS row RETURN row",
        "RETURN EXISTS { LOAD CSV FROM 'ADDRESS' AS row RETURN row } AS found",
        "WITH '\\\\' AS `'` LOAD CSV FROM 'file:///private.csv' AS row RETURN row",
        "CALL dbms.listConfig()",
        "CALL `apoc`.load.json('ADDRESS')",
        "CALL db.labels.more()",
        "RETURN apoc . cypher.runFirstColumnSingle('RETURN 1', {})",
        "RETURN `genai.vector.encode`('text')",
    ],
)
def test_cypher_only_reads_the_graph(twins, query):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with pytest.raises(ReqgraphError, match=r"refused|read-only"):
            twins[1].query("cypher", query.replace("ADDRESS", address), timeout=5)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (r) WHERE r.text CONTAINS 'load csv' RETURN r // call apoc.x()",
        "MATCH (r) WHERE r.a AND (r.b OR r.c) RETURN date.truncate('day', date()), r.recall AS x",
        "WITH 1 AS call RETURN call ORDER BY call",
        "CALL db.labels() YIELD label RETURN label",
        "MATCH (r) CALL (r) { RETURN 1.5 * (r.row) AS x } RETURN x",
    ],
)
def test_the_guard_lets_ordinary_cypher_through(server, query):
    check_cypher(query)
    assert server.run(f"EXPLAIN {query}") == []


def test_limits_say_when_they_cut(twins):
    product = "MATCH (a), (b), (c), (d), (e) "
    answer = twins[1].query("cypher", product + "RETURN 1 AS n", limit=2)
    assert (answer.rows, answer.cut) == ([{"n": 1}] * 2, True)
    with pytest.raises(ReqgraphError, match="time limit of 1 s"):
        twins[1].query(
            "cypher", product + "RETURN max(a.id + b.id + c.id + d.id + e.id)", timeout=1
        )
    with pytest.raises(ReqgraphError, match=r"Cypher query failed.*line 1, column 10"):
        twins[1].cypher("MATCH (n RETURN n")
