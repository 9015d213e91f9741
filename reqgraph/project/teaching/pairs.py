"""The options of the trained methods for dependencies, and comparing those methods."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.kg.store import Graph, Store
from reqgraph.ontology.batch import Problem
from reqgraph.progress import Progress, silent
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.service import Learning, Options, PairRow

if TYPE_CHECKING:
    from reqgraph.services.pairs.trial import PairResult

USED_BY = {
    "pairs": ("stacking", "bert"),
    "lexicon": ("stacking", "bert"),
    **dict.fromkeys(("base", "epochs", "loss"), ("bert",)),
}


class PairEvaluation(NamedTuple):
    """`pairs` counts them by label."""

    pairs: dict[str, int]
    results: "list[PairResult]"
    skipped: list[Problem]
    notes: list[str]


def learning_of(methods: Sequence[str], **choices: Any) -> Learning:
    """Check the options that were given against the methods that run, and read their files."""
    given = {name: value for name, value in choices.items() if value is not None}
    for name in given:
        if name not in USED_BY:
            raise ReqgraphError(f"--{name.replace('_', '-')} is not an option for dependencies.")
        if not any(method.startswith(USED_BY[name]) for method in methods):
            raise ReqgraphError(f"--{name} is for the method {' or '.join(USED_BY[name])}.")
    if given.get("epochs", 1) < 1:
        raise ReqgraphError("--epochs is a number of 1 or more.")
    if given.get("loss", "focal") not in ("weighted", "focal"):
        raise ReqgraphError("--loss is weighted or focal.")
    if "lexicon" in given:
        try:
            given["lexicon"] = Path(given["lexicon"]).read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise ReqgraphError(f"--lexicon is a UTF-8 file with a term a line: {error}") from error
    if "pairs" in given:
        given["pairs"], given["skipped"] = _read_pairs(Path(given["pairs"]))
    return Learning(**given)


@train_extra()
def evaluate_pairs(
    store: Store,
    folder: Path,
    table: Path | None,
    *,
    models: Sequence[str] = (),
    folds: int = 5,
    progress: Progress = silent,
    **choices: Any,
) -> PairEvaluation:
    """A table needs no project, but may name a project's requirements by their keys."""
    from reqgraph.services.pairs.examples import read_examples
    from reqgraph.services.pairs.trial import METHODS, learners, side_by_side

    names = models or METHODS
    learning = learning_of(names, **choices)
    if table:
        rows, unread = _read_pairs(table)
        learning = learning._replace(pairs=rows, skipped=unread)

    def work(graph: Graph | None) -> PairEvaluation:
        examples = read_examples(graph, learning)
        options = Options(folder=folder if graph else None, named=True, learning=learning)
        methods = learners(names, graph, examples, options, progress)
        notes = [
            *examples.notes,
            "The figures are for these pairs. Where links are rarer, expect a lower precision.",
        ]
        if "bert" in names and not (graph and graph.links(relations=["refersTo"])):
            notes.append("No requirement refers to a feature, so bert had no structure to use.")
        results = side_by_side(methods, examples.pairs, folds, progress)
        counts = dict(Counter(examples.pairs.labels.tolist()).most_common())
        return PairEvaluation(counts, results, [Problem(*s) for s in examples.skipped], notes)

    return work(None) if table and not store.exists() else store.read(work)


def _read_pairs(path: Path) -> tuple[list[PairRow], list[tuple[str, str]]]:
    from reqgraph.loaders.table.labelled import read_labelled

    table = read_labelled(path, "depend", {})
    return [PairRow(row.where, row.text, row.other, row.label) for row in table.rows], table.skipped
