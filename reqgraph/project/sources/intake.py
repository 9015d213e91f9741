"""One import from start to end: a backup or sources, for real or as a dry run."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

from reqgraph.errors import ReqgraphError
from reqgraph.kg.editor import Editor
from reqgraph.kg.store import Store
from reqgraph.kg.stores import open_store
from reqgraph.loaders.cache import Caches
from reqgraph.progress import Progress
from reqgraph.project.sources.importing import ImportReport, import_sources
from reqgraph.project.sources.loading import is_backup, known_sources, load_paths, with_higher


class Intake(NamedTuple):
    kind: str | None
    source: str | None
    mapping: Mapping[str, str]
    refines: str | None
    replace: bool
    dry_run: bool


class _Rehearsal(Exception):  # noqa: N818
    """Carries a dry run's report out of the transaction, which rolls it back."""


def take_in(
    store: Store,
    folder: Path,
    root: Path,
    paths: Sequence[Path],
    intake: Intake,
    progress: Progress,
) -> ImportReport:
    kind, source, mapping, refines, replace, dry_run = intake
    if kind == "backup" or (not kind and any(map(is_backup, paths))):
        from reqgraph.project.sources.restoring import restore

        if len(paths) != 1 or source or mapping:
            raise ReqgraphError("A backup is restored alone, without --source or --map.")
        return restore(store, paths[0], dry_run=dry_run, progress=progress)
    exists, known = store.exists(), known_sources(store)
    caches = Caches(folder / "cache" / "import")
    files = load_paths(root, known, paths, kind, source, mapping, progress, caches)
    files = with_higher(root, known[1], files, refines)

    def work(editor: Editor) -> ImportReport:
        report = import_sources(editor, files, replace=replace, progress=progress)
        if dry_run:
            raise _Rehearsal(report)
        return report

    with TemporaryDirectory() if dry_run and not exists else nullcontext() as scratch:
        target = open_store(Path(scratch), None) if scratch else store
        try:
            report = target.write(lambda transaction: work(Editor(transaction)))
        except _Rehearsal as rehearsal:
            return cast(ImportReport, rehearsal.args[0])
    caches.save([*report.sources, *(name for name, r in known[1].items() if not r.retired)])
    return report
