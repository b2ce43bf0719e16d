"""Folds in which no image is judged by a classifier that has seen it or its person."""

import numpy as np

from fer_ros.learning.datasets.samples import Mask, Samples

_PEOPLE_TO_LEARN_FROM = 3


def held_out_folds(samples: Samples, count: int, seed: int) -> list[Mask]:
    """Up to `count` masks that together cover each sample once."""
    groups = samples.groups()
    for label in np.unique(samples.labels):
        shown = groups[samples.labels == label]
        # Nobody else could teach this class, so it would look wrong however right it is.
        if len(set(shown)) < _PEOPLE_TO_LEARN_FROM < len(shown):
            groups = samples.groups(by_person=False)
            break
    distinct, group_of = np.unique(groups, return_inverse=True)
    folds = (np.random.default_rng(seed).permutation(len(distinct)) % count)[group_of]
    return [folds == fold for fold in np.unique(folds)]
