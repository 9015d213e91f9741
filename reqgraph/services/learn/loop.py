"""The loop, for any learner and any labeller."""

from collections.abc import Callable, Collection, Mapping
from itertools import count
from typing import Literal, NamedTuple

import numpy as np

from reqgraph.services.ranking.labels import Pair

PLATEAU, PATIENCE = 0.005, 2  # so many rounds running that add less to F1 and to AUC
DRIFT = 0.01  # of the mean squared error, which decides where F1 and AUC cannot

Stop = Literal["plateau", "budget", "rounds", "pairs", "labeller"]


class Known(NamedTuple):
    """`stated` are the links that people gave unasked. A learner must learn nothing of the
    `hidden` pairs, not even from their absence."""

    people: Mapping[Pair, bool]
    model: Mapping[Pair, bool]
    stated: Collection[Pair] = ()
    hidden: Collection[Pair] = ()


class Scores(NamedTuple):
    """The chance of each pair that a model would consider, and those that it takes for links."""

    chances: Mapping[Pair, float]
    linked: Collection[Pair]


Learner = Callable[[Known], Scores]
"""Trains afresh. It weighs the labels itself, since it must also undo that in its chances."""


class Labeller(NamedTuple):
    """`ask` gives None for no answer, and leaves pairs out to stop. `batches` has the size of the
    first and of later ones."""

    ask: Callable[[Mapping[Pair, float]], Mapping[Pair, bool | None]]
    batches: tuple[int, int]
    person: bool


class Figures(NamedTuple):
    f1: float
    auc: float
    error: float

    def worse_than(self, other: "Figures") -> bool:
        return self[:2] < other[:2] or (self[:2] == other[:2] and self.error > other.error + DRIFT)


class Outcome(NamedTuple):
    """A round's result. Before the first, one with nothing asked tells how the model stands."""

    asked: int
    answers: Mapping[Pair, bool]
    figures: Figures
    adopted: bool


def pick(scores: Scores, closed: Collection[Pair], size: int) -> dict[Pair, float]:
    """Entropy falls with the distance from a half, so this takes the zone from 0.40 to 0.60 and
    then the next most uncertain. A pair is taken in one direction only."""
    chosen: dict[Pair, float] = {}
    for (a, b), chance in sorted(scores.chances.items(), key=lambda item: abs(item[1] - 0.5)):
        if len(chosen) < size and not any(p in closed or p in chosen for p in ((a, b), (b, a))):
            chosen[a, b] = chance
    return chosen


def measure(scores: Scores, truth: Mapping[Pair, bool]) -> Figures:
    """A pair that is listed only the other way round counts so; one that is not listed has 0."""
    listed = [pair if pair in scores.chances else pair[::-1] for pair in truth]
    chances = np.array([scores.chances.get(pair, 0.0) for pair in listed])
    found = np.array([pair in scores.linked for pair in listed])
    right = np.array([*truth.values()])
    f1 = 2 * (found & right).sum() / (found.sum() + right.sum())
    auc = (np.sign(chances[right, None] - chances[~right]).mean() + 1) / 2
    return Figures(
        round(float(f1), 4), round(float(auc), 4), float(np.mean((chances - right) ** 2))
    )


def loop(
    learner: Learner,
    known: Known,
    validation: Mapping[Pair, bool],
    closed: Collection[Pair],
    labeller: Labeller,
    record: Callable[[Outcome], None],
    budget: int,
    rounds: int | None = None,
) -> Stop:
    """`closed` pairs are not asked about. The budget counts questions, answered or not."""
    closed, flat = {*closed, *known.people, *validation}, 0
    scores = learner(known)
    best = measure(scores, validation)
    record(Outcome(0, {}, best, True))
    for done in count():
        if flat == PATIENCE or not budget or done == rounds:
            break
        batch = pick(scores, closed, min(labeller.batches[done > 0], budget))
        if not batch:
            return "pairs"
        replies = labeller.ask(batch)
        answers = {pair: reply for pair, reply in replies.items() if reply is not None}
        if not answers:
            return "labeller"
        budget, closed = budget - len(replies), closed | {*batch}
        if labeller.person:  # decisions stand, whatever they do to the model
            overruled = {*answers, *(pair[::-1] for pair in answers)}
            model = {pair: said for pair, said in known.model.items() if pair not in overruled}
            known = tried = known._replace(people={**known.people, **answers}, model=model)
        else:
            tried = known._replace(model={**known.model, **answers})
        found = learner(tried)
        figures = measure(found, validation)
        adopted = not figures.worse_than(best)
        record(Outcome(len(replies), answers, figures, adopted))
        gained = adopted and max(figures.f1 - best.f1, figures.auc - best.auc) >= PLATEAU
        flat = 0 if gained else flat + 1
        if adopted:
            known, scores, best = tried, found, figures
        if len(replies) < len(batch):
            return "labeller"
    return "plateau" if flat == PATIENCE else "rounds" if budget else "budget"
