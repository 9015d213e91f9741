"""Running a service and storing what it found in place of its last result."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from reqgraph.errors import MissingModelError, ReqgraphError, suggest
from reqgraph.kg.decisions import verdicts
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import FACTS, Link, Status, new_link, without_prediction
from reqgraph.kg.store import Graph, Store, schema_of
from reqgraph.ontology.batch import Batch, Node, digest, node_uri
from reqgraph.progress import Progress, silent
from reqgraph.services.service import SERVICES, Options, Service

RANK = "rank"  # the method that learns from decisions


class Analysis(NamedTuple):
    """`proposed` counts the service's open proposals; `added` and `withdrawn` how they changed."""

    service: str
    method: str
    proposed: int
    added: int
    withdrawn: int
    notes: list[str]


class Ranking(NamedTuple):
    """The open proposals' scores under the decisions so far, with 0 for those that an analysis
    would withdraw. It would also add `new` ones. `runs` counts the analyses before it."""

    runs: int
    scores: dict[str, float]
    new: int


def choose(only: Iterable[str], method: str | None) -> list[tuple[Service, str]]:
    names = list(dict.fromkeys(only)) or list(SERVICES)
    for name in names:
        if name not in SERVICES:
            raise ReqgraphError(f"{name} is not a service. {suggest(name, SERVICES)}")
    # A service builds on those before it, so they keep their order however they are named.
    services = [service for name, service in SERVICES.items() if name in names]
    methods = {name for service in services for name in service.methods}
    if method and method not in methods:
        raise ReqgraphError(f"{method} is not a method. {suggest(method, methods)}")
    return [
        (s, method if method and method in s.methods else next(iter(s.methods))) for s in services
    ]


def run_service(
    store: Store, service: Service, method: str, options: Options, progress: Progress
) -> Analysis:
    """The service only reads, so people can go on deciding while it runs."""
    try:
        batch = store.survey(lambda graph: _predict(graph, service, method, options, progress))
    except MissingModelError as error:
        if options.named:
            raise
        return Analysis(service.name, method, 0, 0, 0, [f"It was left as it was. {error}"])
    return store.write(lambda transaction: _publish(Editor(transaction), service, method, batch))


def rank_again(graph: Graph, service: Service, options: Options) -> Ranking:
    schema, stored = schema_of(graph), _open_links(graph, service)
    runs = runs_of(graph)
    claims = _predict(graph, service, RANK, options, silent).links
    scores = {new_link(schema, *claim[:3]).id: claim.score or 0 for claim in claims}
    ours = [link.id for link in stored.values() if link.method == RANK]
    decided = graph.links(relations=service.proposes, statuses=[*FACTS, "rejected"])
    new = scores.keys() - stored.keys() - {link.id for link in decided}
    return Ranking(runs, {key: scores.get(key, 0) for key in ours}, len(new))


def runs_of(graph: Graph) -> int:
    return len(graph.nodes(kinds=["Run"], brief=True))


def _predict(
    graph: Graph, service: Service, method: str, options: Options, progress: Progress
) -> Batch:
    schema = schema_of(graph)
    for need in service.needs:
        if not graph.nodes(kinds=schema.kinds(need), brief=True):
            what = "code" if need == "CodeUnit" else f"{need.lower()}s"
            return Batch(notes=[f"{service.name} needs {what}: add some with `reqgraph import`."])
    return service.load(method)(graph, options, progress)


def _publish(editor: Editor, service: Service, method: str, batch: Batch) -> Analysis:
    graph = editor.graph
    _put_nodes(editor, service, batch)
    before = _open_links(graph, service)
    # Most claims are stored as they are, and need neither an id nor a new record.
    same = {(k.source, k.relation, k.target): k for k in before.values()}
    claims = {}
    for claim in batch.links:
        if claim.relation not in service.proposes:
            raise ReqgraphError(
                f"{service.name} does not declare that it proposes {claim.relation}."
            )
        link = same.get(claim[:3]) or new_link(editor.schema, *claim[:3])
        claims[link.id] = (link, claim)
    stored = before | editor.stored_links(claims.keys() - before.keys())
    run = digest(f"{service.name} {graph.revision()}")
    changed = [without_prediction(link) for link in before.values() if link.id not in claims]
    for link, claim in claims.values():
        link = stored.get(link.id, link)
        found = service.name, method, claim.score, claim.evidence
        if (link.service, link.method, link.score, link.evidence) != found and not (
            link.verdict or link.stated_in
        ):
            link = link._replace(service=service.name, method=method, run=run)
            changed.append(link._replace(score=claim.score, evidence=claim.evidence))
    old = now = {link.id for link in before.values() if link.status == "proposed"}
    if changed:
        properties = {"service": service.name, "method": method, "at": editor.now}
        editor.put_nodes([Node(node_uri("", "run", run), "Run", run, properties=properties)])
        editor.put_links(changed)
        now = set(_open_links(graph, service, ["proposed"]))
    return Analysis(service.name, method, len(now), len(now - old), len(old - now), batch.notes)


def _put_nodes(editor: Editor, service: Service, batch: Batch) -> None:
    """What a person decided on, even while the service ran, is neither rewritten nor deleted."""
    graph = editor.graph
    made = graph.nodes(kinds=service.makes, brief=True)
    changes = ("ProposedRequirement", "OntologyChange")
    decided = verdicts(graph, [n.id for n in (*made, *batch.nodes) if n.kind in changes])
    gone = {n.uri for n in made if n.part == service.name and n.id not in decided}
    gone -= {node.uri for node in batch.nodes}
    touched = graph.links(touching=gone, statuses=[*FACTS, "rejected"], retired=None)
    kept = gone & {link.source for link in touched}
    editor.delete_nodes(gone - kept)
    editor.put_nodes(
        [node for node in batch.nodes if node.id not in decided]
        + [node._replace(retired=True) for node in graph.nodes(uris=kept)]
    )


def _open_links(
    graph: Graph, service: Service, statuses: Collection[Status] = ("proposed", "derived")
) -> dict[str, Link]:
    found = graph.links(relations=service.proposes, service=service.name, statuses=statuses)
    return {link.id: link for link in found}
