import pytest

from reqgraph import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import new_link
from reqgraph.kg.stores import open_store
from reqgraph.ontology.batch import Node


def edit(project, work):
    return open_store(project.folder, None).write(lambda transaction: work(Editor(transaction)))


@pytest.mark.parametrize(
    ("kind", "properties", "message"),
    [
        ("Requirment", {}, "Did you mean Requirement"),
        ("CodeUnit", {}, "cannot be stored as a CodeUnit"),
        ("Requirement", {"language": "Java"}, "has no property 'language'"),
        ("Requirement", {"row": "2"}, "row must be of type int"),
    ],
)
def test_a_node_that_the_ontology_does_not_allow_is_refused(bank, kind, properties, message):
    with pytest.raises(ReqgraphError, match=message):
        edit(bank, lambda e: e.put_nodes([Node("urn:x", kind, "X", properties=properties)]))


@pytest.mark.parametrize(
    ("relation", "target", "message"),
    [
        ("implementedBy", "R-2", "cannot lead from a Requirement .R-1. to a Requirement"),
        ("requires", "R-1", "to itself"),
        ("traceRelation", "R-2", "not a relation"),
        ("proposedRequires", "R-2", "not a relation"),
        ("requires", "nothing", "is missing"),
    ],
)
def test_a_link_that_the_ontology_does_not_allow_is_refused(bank, relation, target, message):
    uris = {requirement.id: requirement.uri for requirement in bank.requirements()}

    def work(editor):
        link = new_link(editor.schema, uris["R-1"], relation, uris.get(target, "urn:x"))
        editor.put_links([link._replace(service="trace")])

    with pytest.raises(ReqgraphError, match=message):
        edit(bank, work)
