"""rdflib reads what the SPARQL 1.1 Protocol's clients would get."""

import shutil
from contextlib import closing
from io import BytesIO

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rdflib import BNode, Graph, Literal, URIRef
from rdflib.query import Result

from reqgraph import ReqgraphError
from reqgraph.kg.query import NotAcceptableError, Request
from reqgraph.kg.query.pool import Workers
from reqgraph.ontology.schema import PREFIXES

JSON, XML = "application/sparql-results+json", "application/sparql-results+xml"
TSV = "text/tab-separated-values"
TERMS = '<urn:x:a> "a\\tb\\n" "hej"@sv 7 1.5 true "2020-01-02"^^xsd:date'
EXPECTED = [
    URIRef("urn:x:a"),
    Literal("a\tb\n"),
    Literal("hej", lang="sv"),
    Literal(7),
    Literal("1.5", datatype=PREFIXES["xsd"] + "decimal"),
    Literal(True),
    Literal("2020-01-02", datatype=PREFIXES["xsd"] + "date"),
]
SELECT = f"SELECT ?v {{ VALUES ?v {{ {TERMS} }} }}"
CONSTRUCT = f"CONSTRUCT {{ <urn:x:s> rdfs:label ?v }} {{ VALUES ?v {{ {TERMS} }} }}"


@pytest.fixture(scope="module")
def ask(built_demo, tmp_path_factory):
    folder = shutil.copytree(built_demo, tmp_path_factory.mktemp("queried") / "bank")
    with closing(Workers(folder / ".reqgraph", None, most=1)) as workers:
        yield lambda text, *accept, limit=100, given=None, **more: workers.answer(
            Request("sparql", text, given or {}, limit, 30, accept, **more)
        )


def read(answer):
    return Result.parse(BytesIO(answer.body), content_type=answer.media_type.partition(";")[0])


@pytest.mark.parametrize("media_type", [JSON, XML, TSV])
def test_a_table_keeps_its_terms(ask, media_type):
    assert [row.v for row in read(ask(SELECT, media_type))] == EXPECTED


@pytest.mark.parametrize(
    "media_type",
    ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"],
)
def test_a_graph_keeps_its_terms(ask, media_type):
    answer = ask(CONSTRUCT, JSON, media_type)
    assert answer.media_type == media_type
    assert set(Graph().parse(data=answer.body, format=media_type).objects()) == set(EXPECTED)


@given(st.text(st.characters(codec="utf-8", min_codepoint=32, exclude_characters="\ufffe\uffff")))
@example(' a\r\n\t"<&>\\ ')
def test_any_text_arrives_as_it_is(ask, text):
    for media_type in (JSON, XML):
        answer = ask("SELECT ?v { BIND($x AS ?v) }", media_type, given={"x": text})
        assert [str(row.v) for row in read(answer)] == [text]


def test_rows_with_nothing_in_them_are_still_rows(ask):
    assert read(ask("SELECT * {}", JSON)).bindings == [{}]
    assert read(ask("SELECT ?v { VALUES ?v { UNDEF UNDEF } }", JSON)).bindings == [{}, {}]
    assert read(ask("SELECT ?v { FILTER(false) }", JSON)).bindings == []
    (row,) = read(ask("SELECT ?none (BNODE() AS ?b) {}", JSON))
    assert row.none is None and isinstance(row.b, BNode)


def test_the_first_type_that_fits_is_chosen(ask):
    for text, accept, chosen in [
        (SELECT, ["text/html", "text/turtle", XML, "*/*"], XML),
        (SELECT, ["Application/JSON; charset=utf-8"], JSON),
        (SELECT, ["text/*", JSON], "text/csv; charset=utf-8"),
        ("ASK {}", ["*/*"], JSON),
        ("DESCRIBE rg:Requirement", ["*/*"], "text/turtle"),
    ]:
        assert ask(text, *accept).media_type == chosen
    assert read(ask("ASK { ?r a rg:Requirement }", XML)).askAnswer is True
    for text, accept in [(SELECT, "text/turtle"), (CONSTRUCT, JSON), ("ASK {}", "nonsense")]:
        with pytest.raises(NotAcceptableError, match="one of"):
            ask(text, accept)
    with pytest.raises(NotAcceptableError, match="XML cannot hold"):
        ask(r'SELECT ("\u0001" AS ?v) {}', XML)


def test_an_answer_is_never_cut(ask):
    for text in (SELECT, CONSTRUCT):
        assert ask(text, "*/*", limit=7).body
        with pytest.raises(ReqgraphError, match="limit of 6 rows"):
            ask(text, "*/*", limit=6)
    endless = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
    with pytest.raises(ReqgraphError, match="limit of 100 rows"):
        ask(endless, JSON)
    with pytest.raises(ReqgraphError, match="limit of 1 MB"):
        ask(endless, JSON, limit=10**9, megabytes=1)


def test_a_named_graph_is_empty_and_is_not_fetched(ask, write):
    anything = "ASK { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
    uri = write("private.nt", "<urn:x:a> <urn:x:b> <urn:x:c> .\n").as_uri()
    assert ask(anything).rows == [{"ask": True}]
    for graphs in ("default_graphs", "named_graphs"):
        assert ask(anything, **{graphs: (uri,)}).rows == [{"ask": False}]
        for bad in ("no uri", "urn:\ud800", "urn:\0"):
            with pytest.raises(ReqgraphError, match="absolute URI"):
                ask(anything, **{graphs: (bad,)})
