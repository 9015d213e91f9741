"""The options and the report of the trained methods for dependencies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from reqgraph.cli.details import print_problems
from reqgraph.cli.output import print_table, say

if TYPE_CHECKING:
    from reqgraph.project.teaching.pairs import PairEvaluation

Pairs = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="Labelled pairs for stacking or bert to learn.")
]
Lexicon = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Domain terms for stacking, one a line.")
]
Base = Annotated[
    str | None,
    typer.Option(metavar="NAME-OR-FOLDER", help="What bert starts from.  [default: DistilBERT]"),
]
Epochs = Annotated[
    int | None, typer.Option(metavar="N", help="For cnn, lstm and bert.  [default: 8; on pairs 4]")
]
Loss = Annotated[
    Literal["weighted", "focal"] | None,
    typer.Option(help="For bert on pairs.  [default: weighted]"),
]


def print_pairs(found: "PairEvaluation") -> None:
    kinds = ", ".join(f"{number:,} {label}" for label, number in found.pairs.items())
    say(f"{sum(found.pairs.values()):,} pairs: {kinds}.")
    print_problems("Skipped", found.skipped)
    for split, title in (("random", "A random split of pairs"), ("unseen", "Unseen requirements")):
        results = [result for result in found.results if result.split == split]
        say(f"\n{title}, in {results[0].folds} folds:", bold=True)
        rows = [
            (r.method, *(f"{x:.3f}" for x in (*r[2:5], *r.figures[:3])), f"{r.seconds:.1f}")
            for r in results
        ]
        shares = ("Precision", "Recall", "F1", "Accuracy", "Macro-F1", "ROC-AUC")
        print_table(("Method", *shares, "Seconds"), rows)
    for note in found.notes:
        say(f"Note: {note}")
