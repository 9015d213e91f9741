"""The Python API of the language model, which is `Project.llm`.

A job reads, asks and then writes, so that no transaction is open while the model answers.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import verdicts
from reqgraph.kg.domain import read_domain
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, new_link
from reqgraph.kg.store import Graph, Store, schema_of
from reqgraph.ontology.batch import Batch, Node, file_order
from reqgraph.progress import Progress, silent
from reqgraph.project.evolving import queue
from reqgraph.project.files import write_whole
from reqgraph.project.labels import readings_of
from reqgraph.project.names import Names
from reqgraph.project.needs import CANDIDATE, Change, list_changes
from reqgraph.project.views.ontology import change_records
from reqgraph.project.views.records import find_links
from reqgraph.services.llm.client import Client, Usage, open_client
from reqgraph.services.llm.replies import Replies, Spent
from reqgraph.services.llm.settings import FILE, Settings, checked, read_settings

if TYPE_CHECKING:
    from reqgraph.services.llm.merging import Known


class State(NamedTuple):
    """`key_variable` names the environment variable whose key would be sent."""

    on: bool
    settings: Settings | None
    key_variable: str | None
    spent: list[Spent]


class Consulted(NamedTuple):
    """`counts` say what became of the replies' items. `requests` are those of a dry run."""

    model: str
    url: str
    results: Sequence[Any]
    counts: dict[str, int]
    refused: list[dict[str, str]]
    usage: Usage
    failure: str | None
    requests: list[dict[str, Any]]


class Consultation:
    """Each job takes `max_calls` and `dry_run`. A dry run sends and stores nothing."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder = store, folder

    def state(self) -> State:
        found = read_settings(self._folder)
        key = found.key_variable if found else None
        return State(found is not None, found, key, Replies(self._folder).spent())

    def use(self, url: str, model: str, **limits: int) -> State:
        settings = checked(Settings(url, model, **limits))
        self._folder.mkdir(parents=True, exist_ok=True)
        write_whole(self._folder / FILE, orjson.dumps(settings._asdict()))
        return self.state()

    def off(self) -> State:
        """It stays on if the environment names a server and a model."""
        (self._folder / FILE).unlink(missing_ok=True)
        return self.state()

    def extract(self, *keys: str, progress: Progress = silent, **options: Any) -> Consulted:
        """Propose requirements from the named reviews, or from all."""
        from reqgraph.services.llm.extracting import extract
        from reqgraph.services.llm.merging import merge
        from reqgraph.services.text.encoder import Encoder

        client = open_client(self._folder, **options)
        found, dropped = extract(client, self._store.read(lambda g: _reviews(g, keys)), progress)
        if client.dry_run:
            return _report(client, [])
        batch, counts = merge(found, self._store.read(_known), Encoder(self._folder / "cache"))
        changes = self._store.write(lambda t: _publish(Editor(t), batch, client.model))
        outcomes = {name: counts[name] for name in ("new", "merged", "known")}
        return _report(client, changes)._replace(counts=outcomes | {"dropped": dropped})

    def ontology(self, *keys: str, progress: Progress = silent, **options: Any) -> Consulted:
        """Propose changes to the ontology from the named requirements, or from all."""
        from reqgraph.services.llm.growing import propose_changes
        from reqgraph.services.text.encoder import Encoder

        client, encoder = open_client(self._folder, **options), Encoder(self._folder / "cache")
        nodes, domain = self._store.read(lambda g: (_items(g, "Requirement", keys), read_domain(g)))
        proposals = propose_changes(client, nodes, domain, encoder, progress)
        if client.dry_run:
            return _report(client, [])
        queued, refused = self._store.write(lambda t: queue(Editor(t), proposals, "llm"))
        changes = self._store.read(lambda graph: change_records(graph, {n.id for n in queued}))
        return _report(client, changes)._replace(
            counts={"queued": len(queued), "refused": len(refused)},
            refused=[{"text": proposal.change.sentence, "why": why} for proposal, why in refused],
        )

    def opinion(self, *ids: str, progress: Progress = silent, **options: Any) -> Consulted:
        """The model's view of proposed links. Nothing is stored in the graph."""
        from reqgraph.services.llm.opinions import cases, opinions

        client = open_client(self._folder, **options)
        asked = self._store.read(lambda graph: cases(graph, _undecided(graph, ids)))
        return _report(client, opinions(client, asked, progress))

    def reword(self, *keys: str, progress: Progress = silent, **options: Any) -> Consulted:
        """Suggest an EARS wording. The requirement stays as it is."""
        from reqgraph.services.llm.rewording import reword

        client = open_client(self._folder, **options)
        nodes = self._store.read(lambda graph: _items(graph, "Requirement", keys))
        return _report(client, reword(client, nodes, progress))


def _report(client: Client, results: Sequence[Any]) -> Consulted:
    url, failure = client.settings.url, client.failure or None
    return Consulted(client.model, url, results, {}, [], client.usage, failure, client.unsent)


def _items(graph: Graph, kind: str, keys: Sequence[str]) -> list[Node]:
    schema = schema_of(graph)
    nodes = {n.uri: n for n in sorted(graph.nodes(kinds=schema.kinds(kind)), key=file_order)}
    if not nodes:
        raise ReqgraphError(f"There are no {kind.lower()}s. Add some with `reqgraph import`.")
    names = Names(graph, schema)
    named = {names.one(key, schema.kinds(kind)).uri: key for key in keys}
    for uri in named.keys() - nodes.keys():
        raise ReqgraphError(f"{named[uri]} is no {kind.lower()}.")
    return [nodes[uri] for uri in named or nodes]


def _reviews(graph: Graph, keys: Sequence[str]) -> list[Node]:
    """A capped run spends its calls first on those that `analyze` found to ask for something."""
    reviews = _items(graph, "Review", keys)
    readings = readings_of(graph, [node.uri for node in reviews])
    dropped = {uri: reading.get("dropped") for uri, reading in readings.items()}
    kept = [node for node in reviews if keys or dropped.get(node.uri) != "duplicate"]
    return sorted(kept, key=lambda node: bool(dropped.get(node.uri)))


def _undecided(graph: Graph, ids: Sequence[str]) -> list[Link]:
    links = {link.id: link for link in find_links(graph, ids)}
    for link in links.values():
        if link.status != "proposed" and not link.suspect:
            raise ReqgraphError(f"{link.id} is {link.status}. `reqgraph queue` has what waits.")
    return [links[key] for key in dict.fromkeys(ids)]


def _known(graph: Graph) -> "Known":
    from reqgraph.services.llm.merging import Known

    candidates = graph.nodes(kinds=[CANDIDATE], retired=None)
    return Known(
        graph.nodes(kinds=["Review"]),
        graph.nodes(kinds=schema_of(graph).kinds("Requirement")),
        candidates,
        verdicts(graph, [node.id for node in candidates]).keys(),
    )


def _publish(editor: Editor, batch: Batch, model: str) -> list[Change]:
    """What a person decided on in the meantime stays as it is."""
    decided = verdicts(editor.graph, [node.id for node in batch.nodes])
    nodes = {node.uri: node for node in batch.nodes if node.id not in decided}
    editor.put_nodes(nodes.values())
    links = [
        new_link(editor.schema, *claim[:3])._replace(
            service="llm", method=model, evidence=claim.evidence
        )
        for claim in batch.links
        if claim.source in nodes
    ]
    stored = editor.stored_links(link.id for link in links)
    editor.put_links([link for link in links if link.id not in stored])
    return list_changes(editor.graph, [node.id for node in nodes.values()])
