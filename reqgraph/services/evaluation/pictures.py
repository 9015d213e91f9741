"""A comparison as PNG pictures."""

import io
import logging
from collections.abc import Iterator

import numpy as np

from reqgraph.services.evaluation.comparison import BASELINE, Comparison, Result
from reqgraph.services.evaluation.extra import train_extra
from reqgraph.services.evaluation.figures import roc

# Importing matplotlib may log that it builds its list of fonts.
logging.getLogger("matplotlib").setLevel(logging.ERROR)

from matplotlib import style  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from matplotlib.ticker import MaxNLocator  # noqa: E402

LONGEST_NAME = 28
LINES = ("-", "--", "-.", ":")  # there are only ten colours


@train_extra()
def pictures(comparison: Comparison) -> dict[str, bytes]:
    """By file name. A label such as `$5` is text, not mathematics."""
    files = {}
    with style.context(["default", {"text.parse_math": False, "figure.dpi": 120}]):
        for name, figure in _figures(comparison):
            figure.savefig(content := io.BytesIO(), format="png", bbox_inches="tight")
            files[f"{name}.png"] = content.getvalue()
    return files


def _figures(comparison: Comparison) -> Iterator[tuple[str, Figure]]:
    yield "comparison", _ranking(comparison.results)
    for result in comparison.results:
        if result.model != BASELINE:
            yield f"confusion-{result.model}", _confusion(result)
            yield f"roc-{result.model}", _roc(comparison, result)
        if result.curve:
            yield f"training-{result.model}", _training(result)


def _ranking(results: list[Result]) -> Figure:
    figure = Figure((7, 1 + 0.5 * len(results)))
    axes, places = figure.subplots(), np.arange(len(results))
    for shift, name, values in (
        (-0.2, "macro-F1", [result.figures.macro_f1 for result in results]),
        (0.2, "accuracy", [result.figures.accuracy for result in results]),
    ):
        axes.bar_label(axes.barh(places + shift, values, 0.4, label=name), fmt="%.2f", padding=3)
    axes.set_yticks(places, [result.model for result in results])
    axes.set(xlim=(0, 1.08), ylim=(len(results) - 0.4, -0.6), title="Models on held-out folds")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _confusion(result: Result) -> Figure:
    counts = np.array(result.figures.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True)
    names = [_short(row.name) for row in result.figures.classes]
    figure = Figure((2.5 + 0.45 * len(names),) * 2)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted", ylabel="True", title=f"{result.model}: shaded by share of the row")
    return figure


def _roc(comparison: Comparison, result: Result) -> Figure:
    figure = Figure((5, 5))
    axes, lines = figure.subplots(), []
    axes.plot((0, 1), (0, 1), color="lightgrey")
    for at, name in enumerate(comparison.classes):
        scores = comparison.chances[result.model][:, at]
        wrong, right = roc(comparison.labels == name, scores, comparison.tests)
        lines += axes.plot(wrong, right, color=f"C{at % 10}", linestyle=LINES[at // 10 % 4])
    names = [f"{_short(row.name)} ({row.roc_auc:.2f})" for row in result.figures.classes]
    axes.legend(lines, names, title="Class (area)", loc="upper left", bbox_to_anchor=(1, 1))
    title = f"{result.model}: each class against the rest"
    axes.set(xlabel="False positive rate", ylabel="True positive rate", title=title)
    return figure


def _training(result: Result) -> Figure:
    figure = Figure((10, 4))
    figure.suptitle(f"{result.model}: mean of the folds")
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for part, name in (("train", "training rows"), ("test", "held-out rows")):
            values = [getattr(epoch, f"{part}_{measure}") for epoch in result.curve]
            axes.plot(range(1, len(values) + 1), values, marker="o", label=name)
        axes.set(xlabel="Epoch", ylabel=measure.capitalize())
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.legend()
    return figure


def _short(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
