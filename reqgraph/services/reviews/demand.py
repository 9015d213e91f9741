"""How many reviews ask for something, how they rate the app, and whether that is growing."""

from collections import Counter
from collections.abc import Collection
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from reqgraph.ontology.batch import Node

FEWEST = 4  # reviews with a date, below which no trend is stated
DEVIATIONS = 1.64  # chance alone gives a trend to one need in ten


class Demand(NamedTuple):
    """`trend` is rising, falling or steady. `months` and `versions` count the reviews in each."""

    reviews: int
    rating: float | None
    trend: str | None
    months: dict[str, int]
    versions: dict[str, int]


class Timeline:
    """A need rises if it has more than its share of the later half of all reviews."""

    def __init__(self, reviews: Collection[Node]) -> None:
        dates = sorted(filter(None, (review.text("date") for review in reviews)))
        self._middle = dates[(len(dates) - 1) // 2] if dates else ""
        self._share = sum(date > self._middle for date in dates) / max(len(dates), 1)

    def demand(self, reviews: Collection[Node]) -> Demand:
        ratings = [float(r.properties["rating"]) for r in reviews if "rating" in r.properties]
        dates = sorted(filter(None, (review.text("date") for review in reviews)))
        versions = Counter(filter(None, (review.text("appVersion") for review in reviews)))
        trend = None
        if len(dates) >= FEWEST and self._share:
            excess = sum(date > self._middle for date in dates) - self._share * len(dates)
            usual = DEVIATIONS * sqrt(len(dates) * self._share * (1 - self._share))
            trend = "rising" if excess > usual else "falling" if excess < -usual else "steady"
        return Demand(
            len(reviews),
            round(fmean(ratings), 1) if ratings else None,
            trend,
            dict(Counter(date[:7] for date in dates)),
            dict(
                sorted(versions.items(), key=lambda pair: [p.zfill(9) for p in pair[0].split(".")])
            ),
        )
