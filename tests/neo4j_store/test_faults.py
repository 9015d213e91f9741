import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from neo4j_server import PASSWORD

from reqgraph import Project, ReqgraphError
from reqgraph.kg.stores import configured_server, open_store

pytestmark = pytest.mark.neo4j


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("URI", "neo4j://127.0.0.1:CLOSED", "does not answer"),
        ("URI", "bolt://127.0.0.1:CLOSED", "does not answer"),
        ("URI", "neo4j://neo4j:hidden-word@localhost:OPEN", "no user or password in it"),
        ("URI", "bolt://localhost:OPEN?password=hidden-word", "no user or password in it"),
        ("URI", "http://localhost:OPEN", "as in neo4j://"),
        ("URI", "localhost:OPEN", "as in neo4j://"),
        ("URI", "neo4j+s://localhost:OPEN", "certificate that you trust"),
        ("PASSWORD", "hidden-word", "user or password is wrong"),
        ("DATABASE", "elsewhere", "elsewhere"),
    ],
)
def test_a_server_that_cannot_be_used_is_explained(
    server, bank, run, monkeypatch, name, value, message
):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        value = value.replace("CLOSED", str(closed.getsockname()[1]))
        monkeypatch.setenv(f"REQGRAPH_NEO4J_{name}", value.replace("OPEN", str(server.port)))
        said = run("import", "reqs.csv", status=2).stderr
    assert message in said and said.count("\n") == 1
    assert PASSWORD not in said and "hidden-word" not in said


def test_tls_with_a_trusted_certificate(server, bank, run, monkeypatch):
    monkeypatch.setenv("REQGRAPH_NEO4J_URI", f"neo4j+s://localhost:{server.port}")
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    assert "R-2" in run("sparql", "--saved", "untraced").stdout


def test_a_project_from_a_newer_release_is_left_alone(server, bank):
    server.run("MATCH (root:Ontology) SET root.format = 99")
    with pytest.raises(ReqgraphError, match=r"format 99.*Upgrade"):
        bank.status()


def test_a_server_killed_in_an_import_keeps_what_it_had(server, bank, write):
    link, more = bank.link("R-2", "requires", "R-1"), write("more.csv", "id,text\nM-1,More.\n")

    def kill(step, done, total):
        if (step, done) == ("Storing", 1):
            server.kill()

    try:
        with pytest.raises(ReqgraphError, match="nothing was changed"):
            bank.import_(more, progress=kill)
    finally:
        server.start()
    project = Project(bank.folder)
    assert (len(project.requirements()), project.links()) == (3, [link])
    assert project.import_(more).added == 1


def test_people_who_decide_at_once_lose_nothing(demo):
    ids = [link.id for link in demo.queue()[:8]]

    def decide(user):
        project = Project(demo.folder, user=user)
        for link_id in ids:
            project.approve(link_id, note=user)
            project.status()

    with ThreadPoolExecutor(3) as people:
        list(people.map(decide, "abc"))
    assert [sorted(d.by for d in demo.show(i).history) for i in ids] == [["a", "b", "c"]] * 8
    edges = "MATCH ()-[l]->() WHERE l.id IN $ids RETURN count(l) AS n"
    assert demo.cypher(edges, ids=ids).rows == [{"n": 8}]


def test_a_read_that_a_write_overtakes_starts_again(bank):
    seen = []

    def work(graph):
        seen.append(len(graph.links(relations=["requires"])))
        if len(seen) == 1:
            bank.link("R-2", "requires", "R-1")
        return seen[-1], len(graph.nodes(kinds=["Decision"]))

    assert open_store(bank.folder, configured_server()).read(work) == (1, 1)
