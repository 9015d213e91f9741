"""How a comparison of risk models looks in the terminal."""

from typing import TYPE_CHECKING

from reqgraph.cli.output import print_table, say

if TYPE_CHECKING:
    from reqgraph.services.risk.study import Study

SHOWN_COLUMNS, SHOWN_ROWS = 15, 3
HEADINGS = ("Accuracy", "AUC", "Precision", "Recall", "F1", "RMSE", "Error", "t-test", "Wilcoxon")


def print_study(study: "Study") -> None:
    for leak in study.leaks:
        what = (
            "It is kept, so the figures flatter."
            if leak.kept
            else "It is left out; --keep-leaks keeps it."
        )
        say(
            f"{leak.column} gives the level away: alone it is right for {leak.accuracy:.1%} of the "
            f"rows. {what}\n",
            fg="yellow",
        )
    rows = []
    for model, measures in study.measures.items():
        tests = measures["accuracy"].t_test, measures["accuracy"].wilcoxon
        figures = (*(measure.mean for measure in measures.values()), *tests)
        rows.append((model, *(None if f is None else f"{f:.3f}" for f in figures)))
    print_table(("Model", *HEADINGS), rows)
    say(
        "Means of the folds. The tests give p for the gap in accuracy to the first model.", dim=True
    )
    families = study.importance.values()
    columns = dict.fromkeys(column for shares in families for column in shares)
    say("\nImportance, as each column's share of what moves the predictions:")
    print_table(
        ("Column", *study.importance),
        ((c, *(f"{s.get(c, 0):.0%}" for s in families)) for c in list(columns)[:SHOWN_COLUMNS]),
    )
    say("\nThe drivers of the highest held-out predictions (--json has all):")
    for row in sorted(study.predictions, key=lambda row: -row.predicted)[:SHOWN_ROWS]:
        say(f"  {row.where}: predicted {row.predicted}, labelled {row.level}")
        for driver in row.drivers:
            say(f"    {driver}")
