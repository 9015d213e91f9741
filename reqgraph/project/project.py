"""The Python API, which the command line only prints."""

import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.decisions import Action
from reqgraph.kg.editor import Editor, edit
from reqgraph.kg.exports import export
from reqgraph.kg.links import Link, Status
from reqgraph.kg.query import (
    ROW_LIMIT,
    TIME_LIMIT,
    Answer,
    Language,
    Request,
)
from reqgraph.kg.query.questions import saved_question
from reqgraph.kg.store import Graph, schema_of
from reqgraph.kg.stores import configured_server, open_store
from reqgraph.progress import Progress, silent
from reqgraph.project import records
from reqgraph.project.analysis import Analysis, choose, run_service
from reqgraph.project.bulk import bulk
from reqgraph.project.consulting import Consultation
from reqgraph.project.copying import Copied, copy_project
from reqgraph.project.curating import Curation
from reqgraph.project.deciding import Decided, decide_links, decide_on, link_between, login_name
from reqgraph.project.files import spare_sources, write_whole
from reqgraph.project.importing import ImportReport, retire_source
from reqgraph.project.labels import label_links
from reqgraph.project.needs import Change, Need, list_changes, list_needs
from reqgraph.project.ontology import ChangeRecord, change_records
from reqgraph.project.pairs import PairEvaluation, evaluate_pairs, learning_of
from reqgraph.project.querying import answer, as_stored
from reqgraph.project.records import (
    ItemDetail,
    LinkDetail,
    LinkRecord,
    Requirement,
    Review,
    Wording,
)
from reqgraph.project.status import ProjectStatus, project_status
from reqgraph.project.versions import Difference
from reqgraph.services.matrix.formats import matrix_file
from reqgraph.services.matrix.matrix import Matrix
from reqgraph.services.poset.drawing import draw_poset
from reqgraph.services.service import POSET, Options

if TYPE_CHECKING:
    from reqgraph.project.asking import Ask
    from reqgraph.project.checking import Checked
    from reqgraph.project.learning import Learnt
    from reqgraph.project.risks import Risk
    from reqgraph.project.ledger import Adopted
    from reqgraph.project.impact import Impact
    from reqgraph.project.learning import Learnt
    from reqgraph.project.planning import Plan
    from reqgraph.project.training import Evaluation, Training

Location = str | os.PathLike[str]


class Project:
    """The project in `folder`, which the first import creates.

    With REQGRAPH_NEO4J_URI set, the graph is in that database and only caches are in the folder.
    Decisions are made as `user`. Sources are named by their path from `root`, which is by default
    the folder's parent.
    """

    def __init__(
        self,
        folder: Location = ".reqgraph",
        *,
        user: str | None = None,
        root: Location | None = None,
    ) -> None:
        self.folder = Path(folder).absolute()
        self._root = Path(root).resolve() if root else self.folder.resolve().parent
        self.user = user
        self._server = configured_server()
        self._store = open_store(self.folder, self._server)
        self.ontology = Curation(self._store, self._root, self._by)
        self.llm = Consultation(self._store, self.folder)

    def exists(self) -> bool:
        return self._store.exists()

    @bulk()
    def import_(
        self,
        *paths: Location,
        kind: str | None = None,
        source: str | None = None,
        mapping: Mapping[str, str] | None = None,
        refines: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
        progress: Progress = silent,
    ) -> ImportReport:
        """Read files and folders. All of the paths land, or none does."""
        from reqgraph.project.intake import Intake, take_in

        intake = Intake(kind, source, mapping or {}, refines, replace, dry_run)
        return take_in(self._store, self._root, [Path(path) for path in paths], intake, progress)

    def diff(self, old: Location | None = None, new: Location | None = None) -> Difference:
        """Compare two of: a source, `SOURCE@VERSION`, a file. With fewer, show the last change."""
        from reqgraph.project.comparing import compare

        first, second = (None if name is None else os.fspath(name) for name in (old, new))
        return compare(self._store, self._root, first, second)

    def retire(self, source: str) -> ImportReport:
        """Take a source out of the graph. Importing it again brings its decisions back."""
        return edit(self._store, lambda editor: retire_source(editor, source))

    @bulk()
    def analyze(
        self,
        *only: str,
        method: str | None = None,
        topics: int | None = None,
        progress: Progress = silent,
        **learning: Any,
    ) -> list[Analysis]:
        """Run the named services, or all of them. `learning` is for `stacking` and `bert`."""
        if topics is not None and (method != "lsi" or topics < 1):
            raise ReqgraphError("--topics is a number of 1 or more, for --method lsi.")
        options = Options(topics, self.folder, bool(only), learning_of([method or ""], **learning))
        return [
            run_service(self._store, service, its_method, options, progress)
            for service, its_method in choose(only, method)
        ]

    def status(self) -> ProjectStatus:
        return self._store.read(project_status)

    def requirements(self) -> list[Requirement]:
        return self._store.read(records.requirements)

    def reviews(self) -> list[Review]:
        return self._store.read(records.reviews)

    def wording(self) -> list[Wording]:
        """Whether each requirement conforms to EARS, a rewording, and its faults."""
        return self._store.read(records.wording)

    def risks(self) -> "list[Risk]":
        """The highest first."""
        from reqgraph.project.risks import list_risks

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
        statuses: list[Status] = [s for s in get_args(Status) if status in (None, s)]
        if status and not statuses:
            raise ReqgraphError(f"{status} is not a status. {suggest(status, get_args(Status))}")

        def work(graph: Graph) -> list[LinkRecord]:
            schema = schema_of(graph)
            kinds = schema.below(schema.read_relation(relation)[0] if relation else "traceRelation")
            found = graph.links(relations=kinds, statuses=statuses, suspect=suspect)
            return records.link_records(graph, found)

        return self._store.read(work)

    def queue(self, *, relation: str | None = None) -> list[LinkRecord]:
        """What waits for a decision: suspect links, then proposals from the best down, with
        those about features and reviews last."""
        # A candidate requirement is decided with all its links.
        candidates = {c.id for c in self._store.read(list_changes) if c.status == "pending"}
        proposed = self.links(relation=relation, status="proposed")
        waiting = [link for link in proposed if link.source not in candidates]
        waiting.sort(key=lambda link: {"refersTo": 1, "derivedFrom": 2}.get(link.relation, 0))
        return self.links(relation=relation, suspect=True) + waiting

    def link_detail(self, link_id: str) -> LinkDetail:
        return self._store.read(lambda graph: records.link_detail(graph, link_id))

    def show(self, name: str) -> ItemDetail | LinkDetail | ChangeRecord:
        """A node by its key, path or class name, or a link or ontology change by its id."""
        if name.startswith("C-") and (
            found := self._store.read(lambda g: change_records(g, [name]))
        ):
            return found[0]
        return self._store.read(lambda graph: records.detail(graph, name))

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
        return self._decide(ids, "approved", note, basis, text, edits)

    def reject(self, *ids: str, note: str = "") -> list[Decided]:
        """Refuse links or changes; they are not proposed again."""
        return self._decide(ids, "rejected", note)

    def undo(self, *ids: str, note: str = "") -> list[Decided]:
        """Take back each one's last decision. A link made by hand goes, and is not returned."""
        return self._decide(ids, "undone", note)

    def link(self, source: str, relation: str, target: str, *, note: str = "") -> LinkRecord:
        """Add an approved link between two named nodes."""
        return self._state(lambda e: [link_between(e, source, relation, target)], note)[0]

    def label(self, name: str, /, *, note: str = "", **values: str) -> list[LinkRecord]:
        """Set an item's `pattern`, `type`, `quality` or `intent`. The models learn from it."""
        return self._state(lambda editor: label_links(editor, name, values), note)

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
        request = Request(language, text, dict(parameters or {}), limit, timeout)
        return answer(self._store, self.folder, self._server, request)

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

    def check(self, **options: Any) -> "Checked":
        """Apply the rules of the settings to what is stored."""
        from reqgraph.project.checking import check

        return check(self._store, self._root, self.folder, **options)

    def export_decisions(self, path: Location) -> int:
        """Write the decisions as text for version control. Gives their number."""
        from reqgraph.project.ledger import export_decisions

        return export_decisions(self._store, self._root, Path(path))

    def import_decisions(self, path: Location) -> "Adopted":
        """Take in the decisions that `export_decisions` wrote."""
        from reqgraph.project.ledger import import_decisions

        return import_decisions(self._store, Path(path))
    def impact(self, *names: str, **options: Any) -> "Impact":
        """What a change to the named items, or in a git range, touches."""
        from reqgraph.project.impact import impact

        return impact(self._store, self._root, names, **options)

    def plan(self, capacity: float, **options: Any) -> "Plan":
        """Order the requirements into releases that each cost at most `capacity`."""
        from reqgraph.project.planning import plan

        return plan(self._store, self.folder, capacity, **options)

    def poset(self, path: Location, *, over: Literal["approved", "lsi"] = "approved") -> None:
        """Draw the AOC-poset as SVG: built now over facts, or as LSI last stored it."""
        if Path(path).suffix.lower() != ".svg":
            raise ReqgraphError(f"{path}: the name must end in .svg.")
        notes = []
        if over == "approved":
            notes = run_service(self._store, POSET, over, Options(), silent).notes
        drawing = self._store.read(lambda graph: draw_poset(graph, over))
        if drawing is None:
            fix = (
                "Run `reqgraph analyze --method lsi`" if over == "lsi" else "Approve a link to code"
            )
            raise ReqgraphError(" ".join(notes) or f"There is no poset to draw. {fix} first.")
        write_whole(Path(path), drawing.encode())

    @bulk()
    def matrix(self, path: Location, *, proposed: bool = False) -> Matrix:
        """Write the dependency structure matrix as CSV or SVG."""
        spare_sources(self._store, self._root, Path(path))
        matrix, content = self._store.read(lambda graph: matrix_file(graph, Path(path), proposed))
        write_whole(Path(path), content)
        return matrix

    @bulk()
    def export(self, path: Location) -> None:
        """Write the project in the format that the suffix names."""
        spare_sources(self._store, self._root, Path(path))
        write_whole(Path(path), self._store.read(lambda graph: export(graph, Path(path))))

    @bulk()
    def copy(self, to: Literal["neo4j", "embedded"], *, progress: Progress = silent) -> Copied:
        """Copy everything between the folder and Neo4j. The origin stays as it is."""
        if self._server is None:
            raise ReqgraphError("Set REQGRAPH_NEO4J_URI to name the server to copy to or from.")
        embedded = open_store(self.folder, None)
        if to == "neo4j":
            return copy_project(embedded, self._store, str(self._server), progress)
        return copy_project(self._store, embedded, str(self.folder), progress)

    def evaluate(self, table: Location, **options: Any) -> "Evaluation":
        """Compare classifiers on a labelled table, with the fields of `training.Options`."""
        from reqgraph.project import training

        return training.evaluate(Path(table), training.Options(**options))

    def evaluate_pairs(self, table: Location | None = None, **options: Any) -> PairEvaluation:
        """Compare the methods for dependencies, on the project's links or on a table of pairs."""
        return evaluate_pairs(self._store, self.folder, Path(table) if table else None, **options)

    def train(self, table: Location | None = None, *, task: str, **options: Any) -> "Training":
        """Compare them and save the best. `adopt` puts it to use, and `reset` the shipped one."""
        from reqgraph.project import training

        return training.train(self.folder, Path(table) if table else None, task, **options)

    def learn(self, labeller: 'Ask | Literal["llm"] | None' = None, **options: Any) -> "Learnt":
        """Run active learning, with the options of `learning.learn`. A function as `labeller`
        answers for `user`. With no labeller, give the rounds so far."""
        from reqgraph.project.learning import learn

        return learn(self._store, self.folder, self._by, labeller, **options)

    def _by(self) -> str:
        return self.user or login_name()

    def _decide(
        self,
        ids: Collection[str],
        action: Action,
        note: str,
        basis: str | None = None,
        text: str | None = None,
        edits: Mapping[str, str] | None = None,
    ) -> list[Decided]:
        by = self._by()
        return edit(
            self._store, lambda e: decide_on(e, ids, action, by, note, basis, text, edits or {})
        )

    def _state(self, find: Callable[[Editor], list[Link]], note: str) -> list[LinkRecord]:
        by = self._by()
        return edit(self._store, lambda e: decide_links(e, find(e), "approved", by, note))
