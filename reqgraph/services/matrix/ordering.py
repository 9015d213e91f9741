"""Clusters of numbered requirements, with prerequisites first within and between them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import networkx as nx

Pair = tuple[int, int]


def ordered_clusters(
    size: int, needs: Sequence[Pair], conflicts: Sequence[Pair]
) -> list[list[int]]:
    """In each pair of `needs` the first depends on the second."""
    cluster_of = _communities(size, needs, conflicts)
    inside = [(a, b) for a, b in needs if cluster_of[a] == cluster_of[b]]
    clusters: dict[int, list[int]] = {}
    for member in _prerequisites_first(range(size), inside):
        clusters.setdefault(cluster_of[member], []).append(member)
    between = Counter((cluster_of[a], cluster_of[b]) for a, b in needs)
    # Of two clusters that need each other, the one that is needed more goes first.
    stronger = [(a, b) for (a, b), links in between.most_common() if links > between[b, a]]
    largest_first = sorted(clusters, key=lambda c: (-len(clusters[c]), min(clusters[c])))
    return [clusters[cluster] for cluster in _prerequisites_first(largest_first, stronger)]


def _communities(size: int, needs: Sequence[Pair], conflicts: Sequence[Pair]) -> list[int]:
    """A cycle counts as one node, so that no cluster's border cuts through it."""
    cycles = nx.strongly_connected_components(nx.DiGraph(list(needs)))
    heads = {member: head for cycle in cycles for head in [min(cycle)] for member in cycle}
    head_of = [heads.get(member, member) for member in range(size)]
    links = nx.MultiGraph()
    links.add_nodes_from(head_of)
    links.add_edges_from((head_of[a], head_of[b]) for a, b in (*needs, *conflicts))
    found = nx.community.louvain_communities(links, seed=0)
    numbers = {head: number for number, community in enumerate(found) for head in community}
    return [numbers[head] for head in head_of]


def _prerequisites_first(nodes: Iterable[int], needs: Iterable[Pair]) -> list[int]:
    """In depth-first postorder, only a link that closes a cycle points at a later node."""
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(needs)
    return list(nx.dfs_postorder_nodes(graph))
