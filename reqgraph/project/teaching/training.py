"""Comparing models on a labelled table, and training the best for the project."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from reqgraph.errors import ReqgraphError
from reqgraph.loaders.fields import PATTERNS
from reqgraph.loaders.table.history import read_history
from reqgraph.loaders.table.labelled import Labelled, read_labelled
from reqgraph.progress import Progress, silent
from reqgraph.project.files import write_whole
from reqgraph.project.teaching.models import adopt_last, keep, withdraw
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.training.adopted import Card, task_folder
from reqgraph.services.training.models import DEFAULT_MODELS, OF_THE_PAPER, Settings, new_model
from reqgraph.services.training.tasks import check_task, class_of, objection

if TYPE_CHECKING:
    from reqgraph.services.evaluation.comparison import Result
    from reqgraph.services.risk.study import Study

MOST_CLASSES = 100  # more means a column of keys or texts, and pictures that nobody can read


class Options(NamedTuple):
    """`text`, `label` and `group` are headings. With no `task`, labels are taken as written."""

    task: str | None = None
    text: str | None = None
    label: str | None = None
    group: str | None = None
    models: Sequence[str] = ()
    folds: int = 5
    split: Literal["grouped", "random"] = "grouped"
    base: str | None = None
    epochs: int | None = None
    keep_stop_words: bool = False
    out: Path | str | None = None
    progress: Progress = silent
    drop: Sequence[str] | None = None
    keep_leaks: bool = False


class Skipped(NamedTuple):
    where: str
    why: str


class Evaluation(NamedTuple):
    """The best of `results` comes first. Only the task of that name has a `risk`."""

    rows: int
    columns: dict[str, str]
    split: str
    folds: int
    results: "list[Result]"
    skipped: list[Skipped]
    notes: list[str]
    pictures: list[str]
    risk: "Study | None" = None


class Training(NamedTuple):
    """`card` is that of the model that was saved or adopted, and None after a reset."""

    task: str
    folder: str
    adopted: bool
    card: Card | None = None
    evaluation: Evaluation | None = None


@train_extra()
def evaluate(path: Path, options: Options) -> Evaluation:
    with TemporaryDirectory() as cache:
        return _compare(_examples(path, options), options, _settings(options, cache))[0]


@train_extra()
def train(
    folder: Path,
    path: Path | None,
    task: str,
    *,
    adopt: bool = False,
    reset: bool = False,
    **choices: Any,
) -> Training:
    """With no table, `adopt` takes the model that was last trained."""
    check_task(task)
    home, options = task_folder(folder, task), Options(task, **choices)
    if reset == bool(path or adopt):
        raise ReqgraphError("Give a table to train on, or --adopt, or both; or --reset alone.")
    if reset:
        withdraw(home)
        return Training(task, str(home), False)
    if path is None:
        return Training(task, str(home), True, adopt_last(folder, task))
    table = _examples(path, options)
    if adopt and (why := objection(task, sorted({row.label for row in table.rows}))):
        raise ReqgraphError(why)
    with TemporaryDirectory() as cache:
        settings = _settings(options, cache)
        found, texts = _compare(table, options, settings)
        best = found.results[0]
        if best.model == "majority":
            raise ReqgraphError(
                "No model did better than always guessing the commonest class, so none was saved. "
                "Label more rows; `reqgraph evaluate` shows the figures."
            )
        options.progress(step := f"Training {best.model} on all rows", 0, 1)
        model = new_model(best.model, settings, task)
        model.fit(texts, [row.label for row in table.rows])
        options.progress(step, 1, 1)
    how = {"table": path.name, "rows": found.rows, "split": found.split, "folds": found.folds}
    how |= {name: getattr(options, name) for name in ("base", "epochs", "keep_stop_words")}
    figures = {name: getattr(best.figures, name) for name in ("accuracy", "macro_f1", "roc_auc")}
    card = keep(home, best.model, model, how, figures, adopt=adopt)
    return Training(task, str(home), adopt, card, found)


def _settings(options: Options, cache: str) -> Settings:
    if options.task == "risk" and (options.base or options.epochs or options.keep_stop_words):
        raise ReqgraphError("--base, --epochs and --keep-stop-words are not for --task risk.")
    if options.task != "risk" and (options.drop or options.keep_leaks):
        raise ReqgraphError("--drop and --keep-leaks are for --task risk.")
    if options.base and "bert" not in options.models:
        raise ReqgraphError("--base is for the model bert. Add it with --models bert.")
    if options.epochs is not None and options.epochs < 1:
        raise ReqgraphError("--epochs is a number of 1 or more.")
    if options.split not in ("grouped", "random"):
        raise ReqgraphError("--split is grouped or random.")
    return Settings(Path(cache), options.base, options.epochs, options.keep_stop_words)


def _examples(path: Path, options: Options) -> Labelled:
    """The rows that have a class, with it as their label."""
    if task := options.task:
        check_task(task)
    named = {"text": options.text, "label": options.label, "group": options.group}
    given = {field: name for field, name in named.items() if name}
    if task == "risk":
        table = read_history(path, given, options.drop or ())
    else:
        table = _with_classes(read_labelled(path, task, given), task)
    if not 2 <= (classes := len({row.label for row in table.rows})) <= MOST_CLASSES:
        raise ReqgraphError(
            f"{path}: the column {table.columns['label']} must have 2 to {MOST_CLASSES} classes, "
            f"and has {classes:,}. --label names another."
        )
    return table


def _with_classes(table: Labelled, task: str | None) -> Labelled:
    rows, skipped = [], list(table.skipped)
    for row in table.rows:
        label = "" if task and PATTERNS["blank"].fullmatch(row.label) else row.label
        if found := class_of(task, label, row.type) if task else label:
            rows.append(row._replace(label=found))
        else:
            why = f"{row.label} names no {task}" if row.label else "it has no label"
            skipped.append((row.where, why))
    return table._replace(rows=rows, skipped=skipped)


def _compare(table: Labelled, options: Options, settings: Settings) -> tuple[Evaluation, list[str]]:
    """With the texts that the models learned from."""
    from reqgraph.services.evaluation.comparison import BASELINE, compare
    from reqgraph.services.evaluation.folds import split
    from reqgraph.services.training.trial import on_trial

    texts, labels = [row.text for row in table.rows], [row.label for row in table.rows]
    divided = split(
        labels,
        groups=[row.group.casefold() for row in table.rows if "group" in table.columns],
        contents=[" ".join(text.casefold().split()) for text in texts],
        count=options.folds,
        random=options.split == "random",
    )
    trial, names = None, [name for name in options.models or DEFAULT_MODELS if name != BASELINE]
    if options.task == "risk":
        from reqgraph.services.risk.learners import FAMILIES
        from reqgraph.services.risk.study import Trial

        trial = Trial(texts, labels, divided.folds, options.keep_leaks)
        texts, names = trial.texts, names if options.models else list(FAMILIES)
    models = {n: trial.model(n) if trial else on_trial(n, settings, texts, labels) for n in names}
    if out := Path(options.out) if options.out else None:
        from reqgraph.services.evaluation.pictures import pictures

        out.mkdir(parents=True, exist_ok=True)
    comparison = compare(models, labels, divided.folds, options.progress)
    files = {out / name: png for name, png in pictures(comparison).items()} if out else {}
    for file, png in files.items():
        write_whole(file, png)
    notes = table.notes + divided.notes
    if options.task and (why := objection(options.task, list(comparison.classes))):
        notes.append(why)
    if options.task == "pattern" and not options.keep_stop_words and {*names} & {*OF_THE_PAPER}:
        notes.append(
            "All models but encoder and bert drop stop words, and with them when, while, where "
            "and if, which decide an EARS pattern. --keep-stop-words keeps them."
        )
    found = Evaluation(
        len(texts),
        table.columns,
        divided.kind,
        len(divided.folds),
        comparison.results,
        [Skipped(*row) for row in table.skipped],
        notes,
        [str(file) for file in files],
        trial.study(comparison, [row.where for row in table.rows]) if trial else None,
    )
    return found, texts
