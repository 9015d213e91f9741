"""A mirror answers as its store does, whoever writes."""

import tempfile
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import Project
from reqgraph.kg.links import Link
from reqgraph.kg.mirror import Mirror
from reqgraph.kg.sqlite import SqliteStore
from reqgraph.kg.store import remembered
from reqgraph.ontology.batch import Node

URIS, KINDS, RELATIONS = "abc", ("Requirement", "Review"), ("requires", "refines")
nodes = st.builds(
    lambda uri, kind, key, retired: Node(uri, kind, key, retired=retired),
    *map(st.sampled_from, (URIS, KINDS, "xy", (False, True))),
)
links = st.builds(
    lambda a, relation, b, status, retired: Link(
        a + relation + b, a, relation, b, status, False, retired
    ),
    *map(st.sampled_from, (URIS, RELATIONS, URIS, ("proposed", "approved"), (False, True))),
)
steps = st.tuples(st.sampled_from(["put", "delete", "fail"]), nodes | links, st.booleans())


@remembered
def node_query(graph, uris, kinds, ids, retired):
    return graph.nodes(uris=uris, kinds=kinds, ids=ids, retired=retired)


@remembered
def link_query(graph, touching, relations, statuses, retired):
    return graph.links(touching=touching, relations=relations, statuses=statuses, retired=retired)


@remembered
def nested(graph):
    return node_query(graph, None, KINDS[:1], None, False), link_query(
        graph, None, None, None, False
    )


def answers(graph):
    some, states = (None, ("a", "b")), (None, False)
    asked = product(some, (None, KINDS[:1]), (None, ("x",)), states)
    linked = product(some, (None, RELATIONS[:1]), (None, ("approved",)), states)
    return (
        nested(graph),
        [node_query(graph, *a) for a in asked],
        [link_query(graph, *a) for a in linked],
    )


@given(st.lists(steps, max_size=10))
def test_any_writes_give_the_stores_answers_though_results_are_remembered(history):
    with tempfile.TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder))
        mirror = Mirror(store)
        store.write(lambda transaction: None)
        for action, record, through in history:

            def work(transaction, action=action, record=record):
                answers(transaction)
                sort = "nodes" if isinstance(record, Node) else "links"
                given = record.uri if (action, sort) == ("delete", "nodes") else record
                getattr(transaction, f"{'delete' if action == 'delete' else 'put'}_{sort}")([given])
                inside = answers(transaction)
                if action == "fail":
                    raise KeyError
                return inside

            try:
                inside = (mirror if through else store).write(work)
            except KeyError:
                inside = mirror.read(answers)
            assert inside == mirror.read(answers) == store.read(answers)


def test_a_result_outlasts_a_write_that_it_did_not_depend_on(bank):
    with bank.resident() as kept:
        before = kept.read(node_query, None, KINDS, None, False)
        kept.link("R-1", "requires", "R-2")
        assert kept.read(node_query, None, KINDS, None, False) is before


@pytest.mark.both_stores
def test_a_resident_project_sees_imports_and_decisions_from_elsewhere(bank, write):
    with bank.resident() as kept:
        assert kept.links() == []
        bank.analyze("trace")
        kept.approve(kept.queue()[0].id)
        bank.reject(bank.queue()[0].id)
        bank.import_(write("reqs.csv", "id,text\nR-1,Sign in.\nR-2,Freeze a card.\n"))
        for view in (Project.status, Project.requirements, Project.links, Project.queue):
            assert view(kept) == view(bank)


@pytest.mark.neo4j
def test_a_survey_reads_on_past_decisions_but_not_past_an_import(bank, write):
    def tries(meanwhile):
        started = []

        def work(graph):
            started.append(None)
            if len(started) == 1:
                meanwhile()
            return graph.nodes()

        bank._store.survey(work)
        return len(started)

    assert tries(lambda: bank.link("R-1", "requires", "R-2")) == 1
    assert tries(lambda: bank.import_(write("more.csv", "id,text\nM-1,It shall beep.\n"))) == 2
