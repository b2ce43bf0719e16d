"""Labels that are known to be right, and noise to spoil them with."""

from pathlib import Path

import numpy as np

from fer_ros.learning.datasets.fer2013 import unanimous_rows
from fer_ros.learning.datasets.samples import Dataset, Labels, Samples


def unanimous(fer_plus: Dataset, folder: Path) -> dict[str, Samples]:
    """Per split, the images on which all ten FER+ voters agree."""
    rows = unanimous_rows(folder)
    return {
        split: samples.where(np.array([item in rows for item in samples.items], bool))
        for split, samples in fer_plus.splits.items()
    }


def with_noise(labels: Labels, share: float, seed: int, classes: Labels | None = None) -> Labels:
    """Move exactly `share` of the labels, each to another of the classes at random."""
    random = np.random.default_rng(seed)
    classes = np.unique(labels) if classes is None else classes
    chosen = random.permutation(len(labels))[: round(share * len(labels))]
    steps = random.integers(1, len(classes), len(chosen))
    noisy = labels.copy()
    noisy[chosen] = classes[(np.searchsorted(classes, labels[chosen]) + steps) % len(classes)]
    return noisy
