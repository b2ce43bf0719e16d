"""Weakly supervised spectral embedding: neighbours stay close, and so do images of one label."""

import numpy as np
from scipy.sparse import csr_matrix, diags
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.neighbors import kneighbors_graph

from fer_ros.learning.cleaning.verdict import Doubles
from fer_ros.learning.datasets.samples import Labels


def affinities(features: Doubles, neighbours: int) -> csr_matrix:
    """The symmetric k-nearest-neighbour graph, weighted by exp(-γ·distance)."""
    graph = kneighbors_graph(features, neighbours, mode="distance")
    graph.data = np.exp(-graph.data / (graph.data.mean() + 1e-12))
    return graph.maximum(graph.T)


def weakly_supervised_embedding(
    affinity: csr_matrix, labels: Labels, pull: float, dimensions: int, seed: int
) -> Doubles:
    """The orthonormal N×dimensions W that minimises Tr(WᵀLW) + λ/|G| Σ ψ_g(W).

    L is the normalised Laplacian, and ψ_g the variance of W among the images labelled g. Negative
    labels belong to no group. λ is `pull` times the count of labelled images, since ψ_g shrinks
    as they grow.
    """
    scale = diags(1 / np.sqrt(np.asarray(affinity.sum(1)).ravel().clip(1e-300)))
    closeness = scale @ affinity @ scale  # I - L
    members = (labels == np.unique(labels[labels >= 0])[:, None]).astype(float)
    sizes = members.sum(1)
    # A tiny group would be pulled without bound, and would then own a dimension.
    strength = pull * np.minimum(sizes.mean() / sizes, 4) @ members

    def apply(vector: Doubles) -> Doubles:
        centred = vector - (members @ vector / sizes) @ members
        return np.asarray(closeness @ vector - strength * centred)

    start = np.random.default_rng(seed).random(len(labels))
    operator = LinearOperator(affinity.shape, apply, dtype=float)
    return np.asarray(eigsh(operator, dimensions, which="LA", v0=start, tol=1e-5)[1])
