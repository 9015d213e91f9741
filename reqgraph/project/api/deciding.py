"""Decisions, each made in the name of the user."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from reqgraph.kg.editor import Editor, edit
from reqgraph.kg.links import Link
from reqgraph.project.api.handle import Handle, Location
from reqgraph.project.deciding import (
    Decided,
    Ruling,
    decide_links,
    decide_on,
    link_between,
    restate,
)
from reqgraph.project.labels import label_links
from reqgraph.project.views.records import (
    LinkRecord,
)

if TYPE_CHECKING:
    from reqgraph.project.ledger import Adopted


class Deciding(Handle):
    def approve(
        self,
        *ids: str,
        note: str = "",
        basis: str | None = None,
        text: str | None = None,
        edits: Mapping[str, str] | None = None,
    ) -> list[Decided]:
        """Make links facts, confirm suspect ones, or accept changes. With the `basis` that `show`
        gave for a link, refuse if an end has changed since. `text` rewords a new requirement,
        and `edits` sets fields of a change to the ontology."""
        return self.decide(ids, Ruling("approved", note, basis, text, edits or {}))

    def reject(self, *ids: str, note: str = "") -> list[Decided]:
        """Refuse links or changes; they are not proposed again."""
        return self.decide(ids, Ruling("rejected", note))

    def undo(self, *ids: str, note: str = "") -> list[Decided]:
        """Take back each one's last decision. A link made by hand goes, and is not returned."""
        return self.decide(ids, Ruling("undone", note))

    def decide(self, ids: Collection[str], ruling: Ruling) -> list[Decided]:
        by = self._by()
        return edit(self._store, lambda editor: decide_on(editor, ids, by, ruling))

    def link(self, source: str, relation: str, target: str, *, note: str = "") -> LinkRecord:
        """Add an approved link between two named nodes."""
        return self._state(lambda e: [link_between(e, source, relation, target)], note)[0]

    def restate(
        self,
        link_id: str,
        relation: str,
        *,
        note: str = "",
        basis: str | None = None,
        overrule: bool = True,
    ) -> list[Decided]:
        """Reject a link, and approve one of another relation between its ends: both or neither."""
        by, ruling = self._by(), Ruling("rejected", note, basis, overrule=overrule)
        return edit(self._store, lambda editor: restate(editor, link_id, relation, by, ruling))

    def label(self, name: str, /, *, note: str = "", **values: str) -> list[LinkRecord]:
        """Set an item's `pattern`, `type`, `quality` or `intent`. The models learn from it."""
        return self._state(lambda editor: label_links(editor, name, values), note)

    def export_decisions(self, path: Location) -> int:
        """Write the decisions as text for version control. Gives their number."""
        from reqgraph.project.ledger import export_decisions

        return export_decisions(self._store, self.root, Path(path))

    def import_decisions(self, path: Location) -> "Adopted":
        """Take in the decisions that `export_decisions` wrote."""
        from reqgraph.project.ledger import import_decisions

        return import_decisions(self._store, Path(path))

    def _state(self, find: Callable[[Editor], list[Link]], note: str) -> list[LinkRecord]:
        by = self._by()
        return edit(self._store, lambda e: decide_links(e, find(e), "approved", by, note))
