"""Commands that learn from a labelled table: evaluate, train."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reqgraph.cli.app import Json, app, open_project
from reqgraph.cli.output import count, print_json, print_table, progress_bars, say
from reqgraph.cli.pairs import Base, Epochs, Lexicon, Loss, print_pairs
from reqgraph.cli.risk_study import print_study
from reqgraph.errors import ReqgraphError

if TYPE_CHECKING:
    from reqgraph.project.teaching.training import Evaluation

SHOWN_SKIPS = 5
TABLE = "A CSV file or workbook with a label, and a text or for risk other columns, in each row."
TASKS = "pattern, type, quality or intent of requirements, review-intent, or risk."

Text = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of texts.")]
Label = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of labels.")]
Group = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="The column of projects or apps.")
]
Models = Annotated[
    str,
    typer.Option(
        metavar="A,B",
        show_default=False,
        help="Of encoder, logistic, svc, multinomial-nb, gaussian-nb, bernoulli-nb, knn, tree, "
        "forest, cnn, lstm, bert.  [default: all but bert]  For depend, of rank, stacking-single, "
        "stacking, bert-text, bert-context, bert.  [default: all]  For risk, of ordinal, forest, "
        "extra-trees, bagged-trees, gradient-boosting, xgboost, lightgbm, tree, svm, mlp.  "
        "[default: all]",
    ),
]
Folds = Annotated[int, typer.Option(metavar="N", help="How many folds.")]
Split = Annotated[
    Literal["grouped", "random"], typer.Option(help="Test on unseen groups, or on any rows.")
]
StopWords = Annotated[
    bool, typer.Option("--keep-stop-words", help="Let TF-IDF, cnn and lstm see when, if, not.")
]
Drop = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="For risk: do not learn from this one.")
]
Leaks = Annotated[
    bool, typer.Option("--keep-leaks", help="For risk: keep columns that give the level away.")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Draw pictures into this folder.")]


@app.command()
def evaluate(
    context: typer.Context,
    table: Annotated[Path | None, typer.Argument(help=TABLE)] = None,
    task: Annotated[
        str | None, typer.Option(help=f"{TASKS} depend for pairs. Else labels stay as written.")
    ] = None,
    text: Text = None,
    label: Label = None,
    group: Group = None,
    models: Models = "",
    folds: Folds = 5,
    split: Split = "grouped",
    base: Base = None,
    epochs: Epochs = None,
    keep_stop_words: StopWords = False,
    drop: Drop = None,
    keep_leaks: Leaks = False,
    out: Out = None,
    lexicon: Lexicon = None,
    loss: Loss = None,
    as_json: Json = False,
) -> None:
    """Compare classifiers on a labelled table, or the methods that find dependencies."""
    project, options = open_project(context), _options(context)
    if task == "depend":  # it always reports both splits
        options |= {"task": None, "split": None, "keep_stop_words": keep_stop_words or None}
        options |= {"drop": drop or None, "keep_leaks": keep_leaks or None}
        with progress_bars() as progress:
            compared = project.evaluate_pairs(table, progress=progress, **options)
        return (print_json if as_json else print_pairs)(compared)
    if options.pop("lexicon") or options.pop("loss") or not table:
        raise ReqgraphError("Without --task depend, give a table, and no --lexicon or --loss.")
    with progress_bars() as progress:
        found = project.evaluate(table, progress=progress, **options)
    return (print_json if as_json else _print)(found)


@app.command()
def train(
    context: typer.Context,
    task: Annotated[str, typer.Option(help=TASKS)],
    table: Annotated[Path | None, typer.Argument(help=TABLE)] = None,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="Use the model; with no table, the last one trained.")
    ] = False,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the shipped model.")] = False,
    text: Text = None,
    label: Label = None,
    group: Group = None,
    models: Models = "",
    folds: Folds = 5,
    split: Split = "grouped",
    base: Base = None,
    epochs: Epochs = None,
    keep_stop_words: StopWords = False,
    drop: Drop = None,
    keep_leaks: Leaks = False,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Compare classifiers, and train the best for this project."""
    with progress_bars() as progress:
        done = open_project(context).train(table, progress=progress, **_options(context))
    if as_json:
        return print_json(done)
    if done.card is None:
        return say(
            f"The project uses the {'score' if task == 'risk' else 'shipped model'} for {task}."
        )
    if done.evaluation:
        _print(done.evaluation)
        say(f"\nTrained {done.card.model} on all rows, and saved it in {done.folder}.")
    command = f"reqgraph train --task {task}"
    if not done.adopted:
        return say(f"It is not in use yet: `{command} --adopt` makes the project use it.")
    return say(
        f"From the next `reqgraph analyze` the project uses {done.card.model} for {task}. "
        f"`{command} --reset` goes back."
    )


def _options(context: typer.Context) -> dict[str, Any]:
    """The commands' options have the names of the methods' arguments."""
    options = {k: v for k, v in context.params.items() if k not in ("table", "as_json")}
    return options | {"models": options["models"].lower().replace(",", " ").split()}


def _print(found: "Evaluation") -> None:
    columns = ", ".join(f"{field}: {heading}" for field, heading in found.columns.items())
    say(f"{count(found.rows, 'row')} in {found.folds} {found.split} folds ({columns}).")
    if found.skipped:
        say(f"Skipped {count(len(found.skipped), 'row')}:")
    for where, why in found.skipped[:SHOWN_SKIPS]:
        say(f"  {where}: {why}")
    if len(found.skipped) > SHOWN_SKIPS:
        say("  --json lists them all.")
    say()
    if found.risk:
        print_study(found.risk)
    else:
        print_table(
            ("Model", "Accuracy", "Macro-F1", "ROC-AUC", "Seconds"),
            ((r.model, *_decimals(*r.figures[:3]), f"{r.seconds:.1f}") for r in found.results),
        )
    best = found.results[0]
    say(f"\nThe best macro-F1 is that of {best.model}:")
    classes, rows = best.figures.classes, []
    for row, counts in zip(classes, best.figures.confusion, strict=True):
        wrong = {c.name: n for c, n in zip(classes, counts, strict=True) if n and c is not row}
        mostly = max(wrong, key=wrong.__getitem__, default="")
        figures = _decimals(row.precision, row.recall, row.f1, row.roc_auc)
        rows.append((row.name, *figures, row.support, mostly and f"{mostly} ({wrong[mostly]})"))
    print_table(("Class", "Precision", "Recall", "F1", "ROC-AUC", "Rows", "Mistaken for"), rows)
    for note in found.notes:
        say(f"Note: {note}")
    if found.pictures:
        say(f"Drew {count(len(found.pictures), 'picture')} in {Path(found.pictures[0]).parent}.")


def _decimals(*figures: float) -> list[str]:
    return [f"{figure:.3f}" for figure in figures]
