"""Hierarchical clustering by rank-order distance (Zhu et al., 2011), and its modularity."""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix, triu
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from fer_ros.learning.cleaning.verdict import Doubles
from fer_ros.learning.datasets.samples import Labels

_PAIRS_AT_ONCE = 20_000


def rank_order_graph(points: Doubles, neighbours: int) -> csr_matrix:
    """The rank-order distance between every point and its nearest, as a symmetric matrix.

    Each point lists itself and its `neighbours`. Whatever is not listed ranks just beyond them.
    """
    count = len(points)
    nearest = NearestNeighbors(n_neighbors=neighbours).fit(points).kneighbors(return_distance=False)
    lists = np.c_[np.arange(count), nearest]
    edges = csr_matrix(
        (np.ones(nearest.size), (np.arange(count).repeat(neighbours), nearest.ravel()))
    )
    edges.resize(count, count)
    firsts, seconds = triu(edges + edges.T).nonzero()
    ranks, distances = np.arange(neighbours + 1), []
    for start in range(0, len(firsts), _PAIRS_AT_ONCE):
        a, b = (lists[ends[start : start + _PAIRS_AT_ONCE]] for ends in (firsts, seconds))
        same = a[:, :, None] == b[:, None, :]
        in_b = np.where(same.any(2), same.argmax(2), neighbours + 1)  # Of each that a lists.
        in_a = np.where(same.any(1), same.argmax(1), neighbours + 1)
        a_in_b, b_in_a = in_b[:, :1], in_a[:, :1]
        total = (in_b * (ranks <= b_in_a)).sum(1) + (in_a * (ranks <= a_in_b)).sum(1)
        distances.append(total / np.minimum(a_in_b, b_in_a)[:, 0])
    graph = csr_matrix((np.concatenate(distances), (firsts, seconds)), (count, count))
    return graph + graph.T


@dataclass(frozen=True)
class Hierarchy:
    merges: Labels  # M×2: a point from each of the two clusters that join, in order.
    modularity: Doubles  # M + 1: before any merge, and after each.
    count: int

    def cut(self, merges: int) -> Labels:
        """Each point's cluster after so many merges."""
        joined = csr_matrix((np.ones(merges), self.merges[:merges].T), (self.count, self.count))
        return np.asarray(connected_components(joined, directed=False)[1], np.int64)

    def best_cut(self) -> Labels:
        return self.cut(int(self.modularity.argmax()))


def agglomerate(distances: csr_matrix) -> Hierarchy:
    """Join the clusters of highest mean closeness, 1/distance, until no edge lies between two."""
    count = distances.shape[0]
    # Per cluster and neighbouring cluster: the summed closeness, and the edges between them.
    links: list[dict[int, tuple[float, int]]] = [{} for _ in range(count)]
    edges = distances.tocoo()
    for a, b, distance in zip(
        edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True
    ):
        links[a][b] = 1 / distance, 1
    sizes, degrees = [1] * count, [len(each) for each in links]
    ends = sum(degrees)

    def best_merge(a: int) -> tuple[float, int, int]:
        closeness, b = max((total / sizes[b], b) for b, (total, _) in links[a].items())
        return -closeness / sizes[a], a, b

    # A mean never exceeds its parts, so a stale entry is only ever too hopeful.
    queue = sorted(best_merge(a) for a in range(count) if links[a])
    merges, gains = [], [-sum(degree**2 for degree in degrees) / ends**2]
    while queue:
        hoped, a, _ = heapq.heappop(queue)
        if not links[a]:
            continue
        real, _, b = entry = best_merge(a)
        if real > hoped:
            heapq.heappush(queue, entry)
            continue
        gains.append(2 * links[a][b][1] / ends - 2 * degrees[a] * degrees[b] / ends**2)
        merges.append((a, b))
        _absorb(links, a, b)
        sizes[a], degrees[a] = sizes[a] + sizes[b], degrees[a] + degrees[b]
        if links[a]:
            heapq.heappush(queue, best_merge(a))
    return Hierarchy(np.array(merges, np.int64), np.cumsum(gains), count)


def _absorb(links: list[dict[int, tuple[float, int]]], a: int, b: int) -> None:
    del links[a][b], links[b][a]
    for other, (closeness, edges) in links[b].items():
        closeness_to_a, edges_to_a = links[a].get(other, (0.0, 0))
        links[a][other] = links[other][a] = closeness + closeness_to_a, edges + edges_to_a
        del links[other][b]
    links[b] = {}
