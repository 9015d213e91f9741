"""What every store must do."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reqgraph import ReqgraphError
from reqgraph.kg.links import Link
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.ontology.batch import Node

pytestmark = pytest.mark.both_stores

A = Node(
    "urn:reqgraph:node/a",
    "Requirement",
    "A",
    "one",
    "sheet",
    "d1",
    properties={"text": "a", "row": 2},
)
B = Node("urn:reqgraph:node/b", "Requirement", "B", "two", properties={"text": "b"})
C = Node("urn:reqgraph:node/c", "CodeFile", "c.py", "two", properties={"test": False})
GONE = Node("urn:reqgraph:node/gone", "Requirement", "A", "two", retired=True)
AB = Link(
    "1",
    "urn:reqgraph:node/a",
    "requires",
    "urn:reqgraph:node/b",
    "declared",
    True,
    stated_in={"l.csv": "row 2"},
)
AC = Link(
    "2",
    "urn:reqgraph:node/a",
    "implementedBy",
    "urn:reqgraph:node/c",
    service="trace",
    score=0.25,
    evidence="why",
)
BC = Link(
    "3",
    "urn:reqgraph:node/b",
    "implementedBy",
    "urn:reqgraph:node/c",
    "rejected",
    verdict="rejected",
    decided_by="x",
)
OLD = Link(
    "4",
    "urn:reqgraph:node/gone",
    "requires",
    "urn:reqgraph:node/b",
    "approved",
    retired=True,
    verdict="approved",
)


@pytest.fixture
def open_again(tmp_path, store_kind):
    """Opens the same empty store each time, also in another process."""
    return partial(open_store, tmp_path / "project", configured_server())


@pytest.fixture
def store(open_again):
    def fill(transaction):
        transaction.put_nodes([C, GONE, B, A])
        transaction.put_links([OLD, BC, AC, AB])

    open_again().write(fill)
    return open_again()


def revision(store):
    return store.read(lambda graph: graph.revision())


def test_reading_does_not_make_a_project(open_again):
    with pytest.raises(ReqgraphError, match="no project"):
        open_again().read(lambda graph: graph.nodes())
    assert not open_again().exists()


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, [A, B, C]),
        ({"retired": None}, [A, B, C, GONE]),
        ({"retired": True}, [GONE]),
        ({"uris": ["urn:reqgraph:node/b", "urn:reqgraph:node/nothing"]}, [B]),
        ({"uris": []}, []),
        ({"kinds": ["Requirement"], "sources": ["two"]}, [B]),
        ({"ids": ["A"], "retired": None}, [A, GONE]),
        ({"ids": ["A"], "brief": True}, [A._replace(properties={})]),
    ],
)
def test_nodes_come_back_as_written(store, filters, expected):
    assert store.read(lambda graph: graph.nodes(**filters)) == expected


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, [AB, AC, BC]),
        ({"retired": None}, [AB, AC, BC, OLD]),
        ({"ids": ["3", "9"]}, [BC]),
        ({"ids": []}, []),
        ({"touching": ["urn:reqgraph:node/b"]}, [AB, BC]),
        ({"touching": ["urn:reqgraph:node/a", "urn:reqgraph:node/b"]}, [AB, AC, BC]),
        ({"touching": []}, []),
        ({"relations": ["implementedBy"], "statuses": ["rejected"]}, [BC]),
        ({"stated_in": "l.csv"}, [AB]),
        ({"stated_in": "l"}, []),
        ({"service": "trace"}, [AC]),
        ({"suspect": True}, [AB]),
    ],
)
def test_links_come_back_as_written(store, filters, expected):
    assert store.read(lambda graph: graph.links(**filters)) == expected


@given(text=st.text(), number=st.integers(-(2**63), 2**63 - 1), score=st.floats(0, 1))
def test_any_value_survives_with_its_type(store, text, number, score):
    node = C._replace(id=text, source=text, properties={"path": text, "line": number, "test": True})
    link = AC._replace(score=score, evidence=text, stated_in={text: text})
    store.write(lambda t: (t.put_nodes([node]), t.put_links([link])))
    (found,), links = store.read(lambda g: (g.nodes(uris=[C.uri]), g.links(ids=[AC.id])))
    assert (found, links) == (node, [link])
    assert [type(found.properties[name]) for name in node.properties] == [str, int, bool]


def test_a_write_replaces_the_whole_record_and_keeps_a_nodes_links(store):
    bare, back = A._replace(part="", properties={"text": "new"}), GONE._replace(retired=False)
    approved = AC._replace(status="approved", verdict="approved", score=None)
    store.write(lambda t: (t.put_nodes([bare, back]), t.put_links([approved])))
    assert store.read(lambda g: (g.nodes(), g.links())) == ([bare, B, C, back], [AB, approved, BC])


def test_a_transaction_sees_its_own_writes_and_others_do_not(store, open_again):
    def work(transaction):
        transaction.delete_links([AC, BC])
        transaction.delete_nodes([C.uri])
        return transaction.nodes(), transaction.links(), open_again().read(lambda g: g.nodes())

    assert store.write(work) == ([A, B], [AB], [A, B, C])


def test_a_failed_write_leaves_nothing(store):
    def work(transaction):
        transaction.put_nodes([A._replace(id="changed")])
        transaction.delete_links([AB])
        raise KeyboardInterrupt

    before = revision(store)
    with pytest.raises(KeyboardInterrupt):
        store.write(work)
    assert store.read(lambda g: (g.nodes(), g.links())) == ([A, B, C], [AB, AC, BC])
    assert revision(store) == before


def test_changes_are_told_since_any_revision(store):
    first = revision(store)
    store.write(lambda t: (t.put_nodes([]), t.delete_links([])))
    assert revision(store) == first
    store.write(lambda t: t.delete_links([BC]))
    second = revision(store)
    store.write(lambda t: t.put_nodes([C._replace(digest="new")]))
    since = [first, second, revision(store), "of another project"]
    changes = store.read(lambda graph: [graph.changes_since(token) for token in since])
    assert changes == [{B.uri, C.uri}, {C.uri}, set(), None]


def test_processes_that_start_a_project_and_write_at_once_lose_nothing(open_again):
    script = """import pickle, sys
from reqgraph.ontology.batch import Node
store, first = pickle.load(sys.stdin.buffer)(), Node("urn:reqgraph:node/n", "Requirement", "N")
def count_up(transaction):
    (node,) = transaction.nodes() or [first]
    transaction.put_nodes([node._replace(properties={"row": node.properties.get("row", 0) + 1})])
for _ in range(15):
    store.write(count_up)"""

    def write(_):
        subprocess.run([sys.executable, "-c", script], input=pickle.dumps(open_again), check=True)

    with ThreadPoolExecutor(4) as writers:
        list(writers.map(write, range(4)))
    assert open_again().read(lambda graph: graph.nodes())[0].properties == {"row": 60}
