"""Bringing things into a project, and training its models."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import edit
from reqgraph.kg.stores import open_store
from reqgraph.progress import Progress, silent
from reqgraph.project.analysis import RANK, Analysis, Ranking, choose, rank_again, run_service
from reqgraph.project.api.handle import Handle, Location
from reqgraph.project.bulk import bulk
from reqgraph.project.sources.copying import Copied, copy_project
from reqgraph.project.sources.importing import ImportReport, retire_source
from reqgraph.project.sources.versions import Difference
from reqgraph.project.teaching.pairs import PairEvaluation, evaluate_pairs, learning_of
from reqgraph.services.service import Options

if TYPE_CHECKING:
    from reqgraph.project.teaching.asking import Ask
    from reqgraph.project.teaching.learning import Learnt
    from reqgraph.project.teaching.training import Evaluation, Training


class Filling(Handle):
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
        from reqgraph.project.sources.intake import Intake, take_in

        intake = Intake(kind, source, mapping or {}, refines, replace, dry_run)
        return take_in(
            self._store, self.folder, self.root, [Path(path) for path in paths], intake, progress
        )

    def diff(
        self, old: Location | None = None, new: Location | None = None, *, files: bool = True
    ) -> Difference:
        """Compare two of: a source, `SOURCE@VERSION`, a file. With fewer, show the last change."""
        from reqgraph.project.sources.comparing import compare

        first, second = (None if name is None else os.fspath(name) for name in (old, new))
        return compare(self._store, self.root, first, second, files=files)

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

    @bulk()
    def rank_again(self, service: str) -> Ranking:
        """Score a service's open proposals with the decisions made since. Nothing is stored."""
        ((found, _),) = choose([service], RANK)
        return self._store.survey(lambda g: rank_again(g, found, Options(folder=self.folder)))

    @bulk()
    def copy(self, to: Literal["neo4j", "embedded"], *, progress: Progress = silent) -> Copied:
        """Copy everything between the folder and Neo4j. The origin stays as it is."""
        if self.server is None:
            raise ReqgraphError("Set REQGRAPH_NEO4J_URI to name the server to copy to or from.")
        embedded = open_store(self.folder, None)
        if to == "neo4j":
            return copy_project(embedded, self._store, str(self.server), progress)
        return copy_project(self._store, embedded, str(self.folder), progress)

    def evaluate(self, table: Location, **options: Any) -> "Evaluation":
        """Compare classifiers on a labelled table, with the fields of `training.Options`."""
        from reqgraph.project.teaching import training

        return training.evaluate(Path(table), training.Options(**options))

    def evaluate_pairs(self, table: Location | None = None, **options: Any) -> PairEvaluation:
        """Compare the methods for dependencies, on the project's links or on a table of pairs."""
        return evaluate_pairs(self._store, self.folder, Path(table) if table else None, **options)

    def train(self, table: Location | None = None, *, task: str, **options: Any) -> "Training":
        """Compare them and save the best. `adopt` puts it to use, and `reset` the shipped one."""
        from reqgraph.project.teaching import training

        return training.train(self.folder, Path(table) if table else None, task, **options)

    def learn(self, labeller: 'Ask | Literal["llm"] | None' = None, **options: Any) -> "Learnt":
        """Run active learning, with the options of `learning.learn`. A function as `labeller`
        answers for `user`. With no labeller, give the rounds so far."""
        from reqgraph.project.teaching.learning import learn

        return learn(self._store, self.folder, self._by, labeller, **options)
