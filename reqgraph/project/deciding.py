"""The links that a person means when they decide, and who they are."""

import getpass
import os
from collections.abc import Collection

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.links import Link, basis_of, new_link
from reqgraph.kg.store import ends_of
from reqgraph.project.names import Names
from reqgraph.project.records import find_links


def links_as_shown(editor: Editor, ids: Collection[str], basis: str | None = None) -> list[Link]:
    links = find_links(editor.graph, ids)
    if basis:
        ends = ends_of(editor.graph, links)
        if any(basis_of(ends[link.source], ends[link.target]) != basis for link in links):
            raise ReqgraphError("An end has changed since it was shown. Read it again.")
    return links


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
