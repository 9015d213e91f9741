"""Numbered requirements as bundles that ship whole, and what waits for each."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import networkx as nx

Pair = tuple[int, int]
BLOCK = 4096  # bundles whose dependants are counted at once, which bounds the memory


class Network(NamedTuple):
    """A bundle is one requirement or a cycle of them. It needs only bundles of lower numbers."""

    members: list[list[int]]
    bundle_of: dict[int, int]
    needs: list[list[int]]


def network_of(items: Sequence[int], needs: Collection[Pair], details: Collection[Pair]) -> Network:
    """The first of each pair comes no earlier than the second. A pair of `details` gives way
    where it would close a cycle."""
    if details:
        heads = _heads([*needs, *details])
        needs = [*needs, *((a, b) for a, b in details if heads.get(a, a) != heads.get(b, b))]
    heads = _heads(needs)
    cycles: dict[int, list[int]] = {}
    for item in items:
        cycles.setdefault(heads.get(item, item), []).append(item)
    before: dict[int, set[int]] = {head: set() for head in cycles}
    for a, b in needs:
        if (head := heads.get(a, a)) != (other := heads.get(b, b)):
            before[head].add(other)
    order = prerequisites_first(cycles, {head: sorted(heads) for head, heads in before.items()})
    bundle_of = {item: number for number, head in enumerate(order) for item in cycles[head]}
    return Network(
        [cycles[head] for head in order],
        bundle_of,
        [sorted(bundle_of[other] for other in before[head]) for head in order],
    )


def prerequisites_first(
    wanted: Iterable[int], needs: Sequence[list[int]] | dict[int, list[int]]
) -> list[int]:
    """`wanted` in its order, but with what each one needs pulled in front of it."""
    order: dict[int, None] = {}
    for first in wanted:
        stack = [(first, iter(needs[first]))]
        while stack:
            missing = next((need for need in stack[-1][1] if need not in order), None)
            if missing is None:
                order[stack.pop()[0]] = None
            else:
                stack.append((missing, iter(needs[missing])))
    return list(order)


def waiting_counts(network: Network) -> list[int]:
    """For each bundle, the requirements outside it that need it, directly or not."""
    members, _, needs = network
    counts = [0] * len(members)
    for start in range(0, len(members), BLOCK):
        end, bit = min(start + BLOCK, len(members)), 0
        behind = [0] * end
        for bundle in reversed(range(end)):
            bits = behind[bundle]
            counts[bundle] += bits.bit_count()
            if bundle >= start:
                bits |= ((1 << len(members[bundle])) - 1) << bit
                bit += len(members[bundle])
            for need in needs[bundle] if bits else ():
                behind[need] |= bits
    return counts


def _heads(pairs: Iterable[Pair]) -> dict[int, int]:
    """For each member of a cycle, its first member."""
    found = nx.strongly_connected_components(nx.DiGraph(list(pairs)))
    return {
        item: head for cycle in found if len(cycle) > 1 for head in [min(cycle)] for item in cycle
    }
