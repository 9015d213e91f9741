"""The score: a likelihood times an impact, each raised by what speaks against a requirement."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reqgraph.ontology.ratings import level_of, whole
from reqgraph.services.risk.columns import Rating
from reqgraph.services.risk.signs import Sign

# Judgements, not fitted to outcomes: one conflict outweighs any other single sign, and it takes
# signs on both axes to reach level 4.
LIKELIHOOD = {
    "conflicts": 1.5,
    "wording": 0.7,
    "bug_reviews": 0.7,
    "churn": 0.5,
    "no_code": 0.3,
    "no_tests": 0.2,
    "coupling": 0.05,
}
IMPACT = {"dependants": 0.5, "cost": 0.5, "duration": 0.5, "priority": 0.75}
WEIGHTS = {"probability": 1.0, "impact": 1.0, **LIKELIHOOD, **IMPACT, "proposals": 0.5}
USUAL = {"probability": 1, "impact": 2}  # with nothing known: any requirement matters a little


class Assessment(NamedTuple):
    """`score` is from 0 to 1; the others are from 1 to 5. The strongest cause comes first."""

    level: int
    origin: str
    score: float | None
    likelihood: int | None
    impact: int | None
    causes: list[str]


def score(
    ratings: Mapping[str, Rating], signs: Sequence[Sign], weights: Mapping[str, float]
) -> Assessment:
    """An axis starts at the team's rating, and each point halves its distance to 5."""
    axes, causes = [], []
    for field, factors in (("probability", LIKELIHOOD), ("impact", IMPACT)):
        start, share = float(USUAL[field]), 1.0
        if (rating := ratings.get(field)) and (trust := min(weights[field], 1)):
            # Whoever rated it has seen some of the signs too, so they count half.
            start, share = start + trust * (rating.value - start), 1 - trust / 2
            causes.append((float("inf"), rating.cause))
        points = [
            (share * weights[s.factor] * s.strength, s.cause) for s in signs if s.factor in factors
        ]
        causes += [pair for pair in points if pair[0]]
        axes.append(5 - (5 - start) * 0.5 ** sum(pair[0] for pair in points))
    likelihood, impact = axes
    causes.sort(key=lambda pair: -pair[0])
    return Assessment(
        level_of(whole(likelihood) * whole(impact)),  # so a cell of a risk map has one level
        "score",
        round(likelihood * impact / 25, 3),
        whole(likelihood),
        whole(impact),
        list(dict.fromkeys(cause for _, cause in causes)) or ["nothing known speaks against it"],
    )
