"""What a person means when they decide, and who they are."""

import getpass
import os
from collections.abc import Collection, Mapping

from reqgraph.errors import ReqgraphError
from reqgraph.kg.decisions import Action, decide
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, basis_of, new_link
from reqgraph.kg.store import ends_of
from reqgraph.project.evolving import decide_changes, named_changes
from reqgraph.project.labels import displace, reinstate
from reqgraph.project.names import Names
from reqgraph.project.needs import CANDIDATE, Change, decide_change, list_changes
from reqgraph.project.ontology import ChangeRecord, change_records
from reqgraph.project.records import LinkRecord, find_links, link_records

Decided = LinkRecord | Change | ChangeRecord


def decide_on(
    editor: Editor,
    ids: Collection[str],
    action: Action,
    by: str,
    note: str,
    basis: str | None,
    text: str | None,
    edits: Mapping[str, str],
) -> list[Decided]:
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
    links = find_links(editor.graph, set(ids) - keys)
    if basis:
        ends = ends_of(editor.graph, links)
        if any(basis_of(ends[link.source], ends[link.target]) != basis for link in links):
            raise ReqgraphError("An end has changed since it was shown. Read it again.")
    decided = decide_links(editor, links, action, by, note)
    for candidate in candidates:
        decide_change(editor, candidate, action, by, note, text)
    return [*evolved, *list_changes(editor.graph, keys), *decided]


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
    schema, names = editor.schema, Names(editor.graph, editor.schema)
    name, inverse = schema.read_relation(relation)
    start, end = (target, source) if inverse else (source, target)
    starts, ends = schema.relations[name].kinds
    link = new_link(schema, names.one(start, starts).uri, name, names.one(end, ends).uri)
    return editor.stored_links([link.id]).get(link.id, link)


def login_name() -> str:
    try:
        return os.environ.get("REQGRAPH_USER") or getpass.getuser()
    except (KeyError, OSError) as error:
        raise ReqgraphError("A decision needs a name. Set REQGRAPH_USER.") from error
