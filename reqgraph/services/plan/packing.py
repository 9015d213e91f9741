"""Putting numbered jobs into releases so that value arrives early."""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from math import inf
from random import Random
from typing import NamedTuple

from reqgraph.services.plan.network import prerequisites_first

EFFORT = 150_000  # jobs and needs that the search packs in all, which takes about 0.2 s


class Jobs(NamedTuple):
    """A job needs only jobs of lower numbers, and none costs more than `capacity`."""

    costs: Sequence[int]
    values: Sequence[float]
    needs: Sequence[list[int]]
    capacity: int


def by_priority(jobs: Jobs, ranks: Sequence[tuple[float, int]]) -> list[int]:
    """Each job's release, if a team works down its list and builds prerequisites on the way."""
    wanted = sorted(range(len(ranks)), key=ranks.__getitem__)
    return pack(jobs, prerequisites_first(wanted, jobs.needs))


def by_value(jobs: Jobs, plain: list[int], horizon: float) -> list[int]:
    """The best plan found, which is `plain` unless another delivers value earlier."""
    alone = sorted(range(len(plain)), key=lambda job: -jobs.values[job] / (jobs.costs[job] or 1))
    plans = [plain, pack(jobs, _by_yield(jobs, prerequisites_first(alone, jobs.needs)))]
    best = min(plans, key=lambda releases: delay(jobs.values, releases, horizon))
    return _improved(jobs, best, horizon)


def delay(values: Sequence[float], releases: Sequence[int], horizon: float) -> float:
    """Value times release number. All that is past the horizon is equally late."""
    return sum(v * min(release, horizon + 1) for v, release in zip(values, releases, strict=True))


def pack(jobs: Jobs, order: Sequence[int]) -> list[int]:
    """Fill each release with the first job in `order` that is ready and fits, until none does."""
    size = 1 << len(order).bit_length()
    cheapest = [inf] * (2 * size)  # a tree over `order`, of the ready jobs' least cost
    leaves = {job: size + place for place, job in enumerate(order)}

    def put(at: int, cost: float) -> None:
        while at and cheapest[at] != cost:
            cheapest[at] = cost
            if cheapest[at ^ 1] < cost:
                cost = cheapest[at ^ 1]
            at >>= 1

    missing = [len(needs) for needs in jobs.needs]
    dependants: list[list[int]] = [[] for _ in order]
    for job, needs in enumerate(jobs.needs):
        for need in needs:
            dependants[need].append(job)
        if not needs:
            put(leaves[job], jobs.costs[job])
    releases, release, room = [0] * len(order), 1, jobs.capacity
    for _ in order:
        if cheapest[1] > room:
            release, room = release + 1, jobs.capacity
        at = 1
        while at < size:
            at = 2 * at + (cheapest[2 * at] > room)
        put(at, inf)
        job = order[at - size]
        releases[job], room = release, room - jobs.costs[job]
        for dependant in dependants[job]:
            missing[dependant] -= 1
            if not missing[dependant]:
                put(leaves[dependant], jobs.costs[dependant])
    return releases


def _improved(jobs: Jobs, best: list[int], horizon: float) -> list[int]:
    """Swap two jobs of different releases, pack again, and go on from there unless it is worse.
    That uses the room which going by yield leaves at the end of a release."""
    dice, size = Random(0), len(best)
    current, least = best, delay(jobs.values, best, horizon)
    effort = size + sum(map(len, jobs.needs))
    for _ in range(min(EFFORT // effort, 4 * size**2) if len(set(best)) > 1 else 0):
        order = sorted(range(size), key=lambda job: current[job] + dice.random())
        one = dice.randrange(sum(release <= horizon for release in current))
        later = [at for at in range(one, size) if 0 < current[order[at]] - current[order[one]] <= 2]
        if later:
            other = dice.choice(later)
            order[one], order[other] = order[other], order[one]
        tried = pack(jobs, prerequisites_first(order, jobs.needs))
        if (late := delay(jobs.values, tried, horizon)) < least - 1e-9:
            best, least = tried, late
        if late <= least + 1e-9:
            current = tried
    return best


def _by_yield(jobs: Jobs, guide: Sequence[int]) -> list[int]:
    """Most value for its cost first, where a prerequisite counts with the work that it frees.

    This is Horn's rule, which is exact where no job needs two others: the best run of jobs goes
    next, or joins the end of the run that it waits for. Of several it joins the last in `guide`,
    which has prerequisites first, and so no runs come to wait for each other.
    """
    place = {job: at for at, job in enumerate(guide)}
    costs, values = [jobs.costs[job] for job in guide], [jobs.values[job] for job in guide]
    waits = [sorted(-place[need] for need in jobs.needs[job]) for job in guide]
    head, last, following = list(range(len(guide))), list(range(len(guide))), [-1] * len(guide)
    done = [False] * len(guide)

    def rank(run: int) -> tuple[float, int]:
        return -values[run] / costs[run] if costs[run] else -inf, run

    def awaited(run: int) -> int | None:
        while waits[run]:
            other = was = -heappop(waits[run])
            while head[other] != other:
                head[other] = head[head[other]]
                other = head[other]
            if other != run and not done[other]:
                if other == was:
                    return other
                heappush(waits[run], -other)
        return None

    heapify(best := [rank(run) for run in head])
    order = []
    while best:
        run = best[0][1]
        if heappop(best) != rank(run) or head[run] != run or done[run]:
            continue
        if (other := awaited(run)) is None:
            done[run] = True
            while run >= 0:
                order.append(guide[run])
                run = following[run]
            continue
        head[run], following[last[other]], last[other] = other, run, last[run]
        costs[other] += costs[run]
        values[other] += values[run]
        fewer, waits[other] = sorted((waits[run], waits[other]), key=len)
        for wait in fewer:
            heappush(waits[other], wait)
        heappush(best, rank(other))
    return order
