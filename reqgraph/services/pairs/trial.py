"""The methods for pairs side by side, on random pairs and on unseen requirements."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from reqgraph.errors import ReqgraphError, suggest
from reqgraph.kg.store import Graph
from reqgraph.progress import Progress
from reqgraph.services.depend.context import Context
from reqgraph.services.evaluation.comparison import BASELINE, Guess, Model, Result, compare
from reqgraph.services.evaluation.figures import Figures
from reqgraph.services.evaluation.folds import Fold, split
from reqgraph.services.pairs.examples import INDEPENDENT, Examples, Labelled, texts_of
from reqgraph.services.pairs.fitted import Fitted, validation
from reqgraph.services.pairs.parsers import parse
from reqgraph.services.service import Options
from reqgraph.services.text.vectors import Array

STACKS = ("stacking-single", "stacking")
ABLATIONS = ("bert-text", "bert-context", "bert")  # each adds one signal to the one before
METHODS = ("rank", *STACKS, *ABLATIONS)

Learner = Callable[[Labelled], Fitted]


class PairResult(NamedTuple):
    """`precision`, `recall` and `f1` are of links, which must have the right kind."""

    method: str
    split: str
    precision: float
    recall: float
    f1: float
    figures: Figures
    seconds: float
    folds: int


def learners(
    names: Sequence[str],
    graph: Graph | None,
    examples: Examples,
    options: Options,
    progress: Progress,
) -> dict[str, Learner]:
    """A wrong name, or a missing library or model, fails before any training."""
    for name in set(names) - {*METHODS, INDEPENDENT}:
        raise ReqgraphError(f"{name} is not a method for pairs. {suggest(name, METHODS)}")
    found: dict[str, Learner] = {"rank": partial(_fit_rank, graph, options, examples)}
    texts, learning = texts_of(examples), options.learning
    if {*names} & {*STACKS}:
        from reqgraph.services.pairs.stacking import fit_stacking

        parses = parse(texts, learning.lexicon, progress)
        found |= {n: partial(fit_stacking, parses, per_type=n == "stacking") for n in STACKS}
    if {*names} & {*ABLATIONS}:
        from reqgraph.services.pairs.bert import fit_bert
        from reqgraph.services.training.bert import BASE, open_base

        open_base(learning.base or BASE, "AutoModel")
        context = Context(graph, examples.nodes) if graph else None
        signals = [context.labels, context.structure] if context else []
        for count, name in enumerate(ABLATIONS):
            found[name] = partial(fit_bert, texts, signals=signals[:count], learning=learning)
    return {name: learner for name, learner in found.items() if name in names}


def splits(pairs: Labelled, count: int) -> dict[str, list[Fold]]:
    """In `unseen`, no training pair has a tested pair's first requirement at either end."""
    labels = pairs.labels.tolist()
    unseen = [
        Fold(train[~np.isin(pairs.columns[train], pairs.rows[test])], test)
        for train, test in split(labels, groups=pairs.rows.tolist(), count=count).folds
    ]
    if min(len(set(pairs.rows[train])) for train, _ in unseen) < 2:
        raise ReqgraphError("Too few requirements are left to learn from. Give more --folds.")
    return {"random": split(labels, count=count, random=True).folds, "unseen": unseen}


def side_by_side(
    methods: dict[str, Learner], pairs: Labelled, count: int, progress: Progress
) -> list[PairResult]:
    models = {INDEPENDENT: lambda _, test: Guess([INDEPENDENT], np.ones((len(test), 1)))} | {
        name: on_trial(learner, pairs) for name, learner in methods.items()
    }
    found, divided = [], splits(pairs, count)
    # `rank` reads the graph, so it is done first: on Neo4j a late read may start everything again.
    for (name, model), (kind, folds) in product(models.items(), divided.items()):
        step, quiet = f"{name}, {kind}", partial(_but_baseline, progress)
        results = compare({step: model}, pairs.labels.tolist(), folds, quiet).results
        found += [_of_links(name, kind, result) for result in results if result.model == step]
    return sorted(found, key=lambda result: result.split)


def on_trial(learner: Learner, pairs: Labelled) -> Model:
    """The learner is handed the training pairs alone, and its threshold comes from them."""

    def guess(train: Array, test: Array) -> Guess:
        fitted = learner(pairs.take(train))
        chances = fitted.chances(pairs.rows[test], pairs.columns[test]) + 1e-12
        apart = fitted.classes == INDEPENDENT
        # The likeliest kind of link must beat independence just where the threshold is reached.
        margin = np.exp(fitted.threshold()[0] - fitted.odds(chances) - 1e-9)
        chances[:, apart] = (chances[:, ~apart].max(axis=1, initial=1e-12) * margin)[:, None]
        return Guess(fitted.classes.tolist(), chances / chances.sum(axis=1, keepdims=True))

    return guess


def _fit_rank(graph: Graph | None, options: Options, examples: Examples, pairs: Labelled) -> Fitted:
    """It says only whether a pair is linked, so every link gets the commonest kind."""
    from reqgraph.services.depend.dependencies import pair_chances

    def chances(known: Labelled, rows: Array, columns: Array) -> Array:
        linked = known.labels != INDEPENDENT
        found = pair_chances(graph, options, examples.nodes, *known[:2], linked, rows, columns)
        return np.column_stack([1 - found, found]).astype(float)

    kinds, sizes = np.unique(pairs.labels[pairs.labels != INDEPENDENT], return_counts=True)
    train, held = map(pairs.take, validation(pairs))
    classes = np.array([INDEPENDENT, kinds[sizes.argmax()]])
    return Fitted(classes, partial(chances, pairs), held, chances(train, *held[:2]))


def _but_baseline(progress: Progress, step: str, done: int, total: int) -> None:
    if step != BASELINE:
        progress(step, done, total)


def _of_links(method: str, kind: str, result: Result) -> PairResult:
    confusion = np.array(result.figures.confusion)
    links = [figures.name != INDEPENDENT for figures in result.figures.classes]
    right, guessed, true = (
        int(part.sum()) for part in (confusion[links, links], confusion[:, links], confusion[links])
    )
    shares = right / max(guessed, 1), right / true, 2 * right / (guessed + true)
    return PairResult(
        method, kind, *shares, result.figures, result.seconds, len(result.fold_accuracy)
    )
