"""What a person means when they decide, and who they are."""

import getpass
import os
from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from reqgraph.errors import DecidedError, ReqgraphError
from reqgraph.kg.decisions import Action, decide
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, basis_of, new_link
from reqgraph.kg.store import ends_of
from reqgraph.project.evolving import decide_changes, named_changes
from reqgraph.project.labels import displace, reinstate
from reqgraph.project.lookup import named
from reqgraph.project.needs import CANDIDATE, Change, decide_change, list_changes
from reqgraph.project.views.ontology import ChangeRecord, change_records
from reqgraph.project.views.records import LinkRecord, find_links, link_records

Decided = LinkRecord | Change | ChangeRecord


class Ruling(NamedTuple):
    """`basis` stands for the texts that were shown. Unless it may `overrule`, it leaves alone a
    link on which someone else's decision stands."""

    action: Action
    note: str = ""
    basis: str | None = None
    text: str | None = None
    edits: Mapping[str, str] = MappingProxyType({})
    overrule: bool = True


def decide_on(editor: Editor, ids: Collection[str], by: str, ruling: Ruling) -> list[Decided]:
    action, note, _, text, edits, _ = ruling
    changes, used = named_changes(editor.graph, ids, action)
    if edits and (len(changes), len(ids)) != (1, 1):
        raise ReqgraphError("--set edits one change to the ontology.")
    decide_changes(editor, changes, action, by, note, edits)
    evolved = change_records(editor.graph, [node.id for node in changes]) if changes else []
    ids = [key for key in ids if key not in used]
    candidates = editor.graph.nodes(kinds=[CANDIDATE], ids=ids, retired=None)
    if text is not None and (len(candidates), len(ids)) != (1, 1):
        raise ReqgraphError("--text rewords one change from `reqgraph list changes`.")
    keys = {node.id for node in candidates}
    links = _as_shown(editor, set(ids) - keys, by, ruling)
    decided = decide_links(editor, links, action, by, note)
    for candidate in candidates:
        decide_change(editor, candidate, action, by, note, text)
    return [*evolved, *list_changes(editor.graph, keys), *decided]


def restate(editor: Editor, link_id: str, relation: str, by: str, ruling: Ruling) -> list[Decided]:
    (old,) = _as_shown(editor, [link_id], by, ruling)
    if (new := link_between(editor, old.source, relation, old.target)).id == old.id:
        raise ReqgraphError(f"{link_id} has the relation {relation} already.")
    _as_shown(editor, editor.stored_links([new.id]), by, ruling._replace(basis=None))
    rejected = decide_links(editor, [old], "rejected", by, ruling.note)
    return [*rejected, *decide_links(editor, [new], "approved", by, ruling.note)]


def _as_shown(editor: Editor, ids: Collection[str], by: str, ruling: Ruling) -> list[Link]:
    """A server's snapshot still knows a proposal that an analysis withdrew while it was shown."""
    graph = editor.graph
    late = graph.withdrawn(ids) if hasattr(graph, "withdrawn") else []
    links = [*find_links(graph, {*ids} - {link.id for link in late}), *late]
    ends = ends_of(graph, links if ruling.basis else ())
    shown = set((ruling.basis or "").split())  # one for each link
    for link in links:
        if ruling.basis and basis_of(ends[link.source], ends[link.target]) not in shown:
            raise DecidedError("An end has changed since it was shown. Read it again.")
        open_again = link.suspect and ruling.action != "undone"
        if link.verdict and link.decided_by != by and not (ruling.overrule or open_again):
            raise DecidedError(
                f"{link.decided_by} has {link.verdict} the link {link.id}, so nothing was changed."
            )
    return links


def decide_links(
    editor: Editor, links: Collection[Link], action: Action, by: str, note: str
) -> list[LinkRecord]:
    decide(editor, links, action, by, note)
    after = editor.stored_links(link.id for link in links)
    if action == "undone":
        gone = [k for k in links if k.id not in after or after[k.id].status != "approved"]
        after |= editor.stored_links(link.id for link in reinstate(editor, gone, by))
    displace(editor, [link for link in after.values() if link.status == "approved"], by)
    return link_records(editor.graph, editor.stored_links(link.id for link in links).values())


def link_between(editor: Editor, source: str, relation: str, target: str) -> Link:
    """The stored link between two names, or a new one."""
    schema = editor.schema
    name, inverse = schema.read_relation(relation)
    start, end = (target, source) if inverse else (source, target)
    starts, ends = schema.relations[name].kinds
    link = new_link(
        schema, named(editor.graph, start, starts).uri, name, named(editor.graph, end, ends).uri
    )
    return editor.stored_links([link.id]).get(link.id, link)


def login_name() -> str:
    try:
        return os.environ.get("REQGRAPH_USER") or getpass.getuser()
    except (KeyError, OSError) as error:
        raise ReqgraphError("A decision needs a name. Set REQGRAPH_USER.") from error
