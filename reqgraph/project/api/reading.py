"""Lists, single items and queries."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.query import (
    ROW_LIMIT,
    TIME_LIMIT,
    Answer,
    Language,
    Request,
)
from reqgraph.kg.query.questions import saved_question
from reqgraph.project.api.handle import Handle
from reqgraph.project.needs import Change, Need, list_changes, list_needs
from reqgraph.project.querying import answer, as_stored
from reqgraph.project.views import records
from reqgraph.project.views.ontology import ChangeRecord, change_records
from reqgraph.project.views.records import (
    ItemDetail,
    LinkDetail,
    LinkRecord,
    Requirement,
    Review,
    Wording,
)
from reqgraph.project.views.risks import Risk, list_risks
from reqgraph.project.views.status import ProjectStatus, project_status
from reqgraph.project.views.waiting import Sieve, waiting

if TYPE_CHECKING:
    pass


class Reading(Handle):
    def status(self) -> ProjectStatus:
        return self._store.read(project_status)

    def requirements(self) -> list[Requirement]:
        return self._store.read(records.requirements)

    def reviews(self) -> list[Review]:
        return self._store.read(records.reviews)

    def wording(self) -> list[Wording]:
        """Whether each requirement conforms to EARS, a rewording, and its faults."""
        return self._store.read(records.wording)

    def risks(self) -> list[Risk]:
        """The highest first."""
        return self._store.read(list_risks)

    def needs(self) -> list[Need]:
        return self._store.read(list_needs)

    def changes(self, *, status: str = "pending") -> list[Change | ChangeRecord]:
        if status not in (known := ("pending", "approved", "rejected")):
            raise ReqgraphError(f"{status} is no status of a change. {suggest(status, known)}")
        found: list[Change | ChangeRecord] = self._store.read(
            lambda graph: [*list_changes(graph), *change_records(graph)]
        )
        return [change for change in found if change.status == status]

    def links(
        self, *, status: str | None = None, relation: str | None = None, suspect: bool | None = None
    ) -> list[LinkRecord]:
        """Trace links, or those of `relation` and its kinds. The best proposals come first."""
        return self._store.read(
            lambda g: records.link_records(g, records.links_of(g, status, relation, suspect))
        )

    def queue(self, *, relation: str | None = None) -> list[LinkRecord]:
        """What waits for a decision: suspect links, then proposals from the best down, with
        those about features and reviews last."""
        return self._store.read(lambda g: records.in_order(g, waiting(g, Sieve(relation))))

    def link_detail(self, link_id: str) -> LinkDetail:
        return self._store.read(lambda graph: records.link_detail(graph, link_id))

    def show(self, name: str) -> ItemDetail | LinkDetail | ChangeRecord:
        """A node by its key, path or class name, or a link or ontology change by its id."""
        if name.startswith("C-") and (
            found := self._store.read(lambda g: change_records(g, [name]))
        ):
            return found[0]
        return self._store.read(lambda graph: records.detail(graph, name))

    def query(
        self,
        language: Language,
        text: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        limit: int = ROW_LIMIT,
        timeout: float = TIME_LIMIT,
    ) -> Answer:
        """Run a read-only query. Each `$name` in it stands for a parameter."""
        return self.answer(Request(language, text, dict(parameters or {}), limit, timeout))

    def answer(self, request: Request) -> Answer:
        return answer(self._store, self.folder, self.server, request, self._workers)

    def warm_queries(self) -> None:
        """In a resident project, start the query engines in the background."""
        if self._workers:
            self._workers.warm()

    def cypher(self, text: str, /, **parameters: Any) -> Answer:
        return self.query("cypher", text, parameters)

    def sparql(self, text: str, /, **parameters: Any) -> Answer:
        return self.query("sparql", text, parameters)

    def ask(self, question: str, /, **parameters: Any) -> Answer:
        """Answer a saved question."""
        return self.query("sparql", *self.saved("sparql", question, parameters))

    def saved(
        self, language: Language, question: str, parameters: Mapping[str, Any]
    ) -> tuple[str, dict[str, Any]]:
        """A saved question's query, and its `key` or `path` as the graph spells it."""
        text = saved_question(question).text(language, parameters)
        return text, self._store.read(lambda graph: as_stored(graph, parameters))
