"""`/sparql` with standard clients, and queries beside each other."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from rdflib import RDF, Graph, Literal, Namespace
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, TURTLE, URLENCODED, XML, SPARQLWrapper

RG = Namespace("urn:reqgraph:core#")
TITLE = 'SELECT ?title WHERE { ?r rg:id "PAY-2" ; rg:title ?title }'
RUNAWAY = "SELECT (COUNT(*) AS ?n) WHERE { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


def wrapper(server, text, result=JSON):
    client = SPARQLWrapper(f"{server.url}/sparql", returnFormat=result)
    client.addCustomHttpHeader("Authorization", f"Bearer {server.token('vic', 'viewer')}")
    client.setQuery(text)
    return client


@pytest.mark.parametrize(
    ("method", "body"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper_asks_in_each_of_the_three_ways(shared, method, body):
    client = wrapper(shared, TITLE)
    client.setMethod(method)
    client.setRequestMethod(body)
    (row,) = client.queryAndConvert()["results"]["bindings"]
    assert row == {"title": {"type": "literal", "value": "Pay someone"}}


def test_sparqlwrapper_gets_the_format_that_it_asks_for(shared):
    assert "Pay someone" in wrapper(shared, TITLE, XML).queryAndConvert().toxml()
    assert wrapper(shared, TITLE, CSV).queryAndConvert() == b"title\r\nPay someone\r\n"
    assert wrapper(shared, "ASK { ?r a rg:Review }").queryAndConvert()["boolean"] is True
    built = "CONSTRUCT WHERE { ?r a rg:Requirement }"
    assert len(wrapper(shared, built, XML).queryAndConvert()) == 60
    assert len(Graph().parse(data=wrapper(shared, built, TURTLE).queryAndConvert())) == 60


def test_rdflib_uses_it_as_a_graph(shared):
    headers = {"Authorization": f"Bearer {shared.token('vic', 'viewer')}"}
    graph = Graph(SPARQLStore(f"{shared.url}/sparql", headers=headers), DATASET_DEFAULT_GRAPH_ID)
    assert len(set(graph.subjects(RDF.type, RG.Requirement))) == 60
    assert graph.value(graph.value(None, RG.id, Literal("PAY-2")), RG.row).toPython() == 21


@pytest.mark.parametrize(
    ("accept", "answered"),
    [
        ("text/csv;q=0.5, application/sparql-results+xml", "application/sparql-results+xml"),
        ("*/*, text/tab-separated-values", "text/tab-separated-values"),
        ("text/turtle, text/csv;q=0.1", "text/csv"),
        ("image/png", "application/problem+json"),
        ("text/csv;q=0", "application/problem+json"),
    ],
)
def test_the_best_acceptable_format_is_chosen(shared, accept, answered):
    answer = shared.client("vic").get(
        "/sparql", params={"query": TITLE}, headers={"Accept": accept}
    )
    assert answer.headers["content-type"].partition(";")[0] == answered
    assert answer.status_code == (406 if "problem" in answered else 200)


def test_updates_and_malformed_requests_are_refused(shared):
    client, update = shared.client("vic"), {"Content-Type": "application/sparql-update"}
    answers = [
        client.get("/sparql"),
        client.get("/sparql", params={"query": [TITLE, TITLE]}),
        client.get("/sparql?query=%ff"),
        client.post("/sparql", data={"query": "DELETE WHERE { ?s ?p ?o }"}),
        client.post("/sparql", data={"update": "CLEAR ALL"}),
        client.post("/sparql", content="CLEAR ALL", headers=update),
    ]
    assert [answer.status_code for answer in answers] == [400] * 5 + [415]


def test_a_downloaded_answer_has_no_formula_and_is_never_cut(shared):
    client, asked = shared.client("vic"), {"language": "sparql", "text": 'SELECT ("=1+1" AS ?x) {}'}
    text = client.post("/api/query.csv", json=asked).content.decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(text))) == [["x"], ["'=1+1"]]
    asked = {"language": "sparql", "saved": "untraced", "limit": 3}
    assert client.post("/api/query", json=asked).json()["cut"] is True
    assert client.post("/api/query.json", json=asked).status_code == 400


def test_a_runaway_query_is_stopped_while_others_are_served(shared):
    client = shared.client("vic")

    def ask(text, timeout):
        return client.post(
            "/api/query", json={"language": "sparql", "text": text, "timeout": timeout}
        )

    ask(TITLE, 30)
    with ThreadPoolExecutor(3) as pool:
        runaway = pool.submit(ask, RUNAWAY, 6)
        served = 0
        while not runaway.done():
            assert ask(TITLE, 30).json()["rows"] == [{"title": "Pay someone"}]
            served += not runaway.done() and client.get("/queue").is_success
        assert served > 2 and "time limit" in runaway.result().json()["detail"]
        crowd = pool.map(ask, [RUNAWAY] * 3, [5] * 3)
        assert sorted(answer.status_code for answer in crowd) == [400, 400, 429]
