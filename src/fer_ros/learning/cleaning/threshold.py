"""The paper's rule: relabel where another class passes its self-confidence times DC."""

from collections.abc import Sequence

import numpy as np

from fer_ros.learning.cleaning.verdict import DROPPED, Doubles, Verdict
from fer_ros.learning.datasets.samples import Labels

MOST_RC = 0.05  # The paper keeps RC to a few percent.
_DC_STEPS = 41


def self_confidence(probabilities: Doubles, given: Labels) -> Doubles:
    """Per class of N×K probabilities, its samples' mean probability without the low outliers.

    A class with no samples gets infinity, which nothing passes.
    """
    thresholds = np.full(probabilities.shape[1], np.inf)
    for label in np.unique(given):
        own = probabilities[given == label, label]
        thresholds[label] = own[own >= min(own.mean() - 3 * own.std(), own.max())].mean()
    return thresholds


def threshold_rule(
    probabilities: Doubles, given: Labels, dc: Sequence[float], rc: float, seed: int
) -> Verdict:
    """Judge N labels by N×K probabilities, with K distrust coefficients."""
    predicted, confidence = probabilities.argmax(1), probabilities.max(1)
    thresholds = self_confidence(probabilities, given)
    thresholds = thresholds * np.minimum(dc, _most_distrust(probabilities, thresholds))
    misclassified = predicted != given
    passes = confidence >= thresholds[predicted] * (1 - 1e-9)  # At the cap, the best still passes.
    labels = np.where(misclassified & passes, predicted, given)
    doubtful = np.random.default_rng(seed).permutation(np.flatnonzero(misclassified & ~passes))
    labels[doubtful[: round(rc * len(doubtful))]] = DROPPED
    return Verdict(given, labels, confidence)


def search_coefficients(
    probabilities: Doubles, given: Labels, wrong: Doubles
) -> tuple[list[float], float]:
    """The DC and RC with the highest expected F1, for each label's chance of being wrong.

    It raises one class's DC at a time, until no step helps.
    """
    predicted, confidence = probabilities.argmax(1), probabilities.max(1)
    thresholds = self_confidence(probabilities, given)
    misclassified = predicted != given

    def expected_f1(dc: Doubles, rc: float) -> float:
        passes = confidence >= (thresholds * dc)[predicted]
        flagged = misclassified * np.where(passes, 1, rc)
        return float(2 * (flagged @ wrong) / max(flagged.sum() + wrong.sum(), 1e-9))

    def best_dc(rc: float) -> Doubles:
        dc, before = np.ones(len(thresholds)), -1.0
        while (reached := expected_f1(dc, rc)) > before:
            before = reached
            for label, most in enumerate(_most_distrust(probabilities, thresholds)):
                trials = np.tile(dc, (_DC_STEPS, 1))
                trials[:, label] = np.linspace(1, most, _DC_STEPS)
                dc = max(trials, key=lambda trial: expected_f1(trial, rc))
        return dc

    # F1 is a ratio of two linear functions of RC, so its best lies at an end of the range.
    dc, rc = max(((best_dc(rc), rc) for rc in (0.0, MOST_RC)), key=lambda pair: expected_f1(*pair))
    return dc.tolist(), rc


def _most_distrust(probabilities: Doubles, thresholds: Doubles) -> Doubles:
    return np.asarray((probabilities.max(0) / thresholds.clip(1e-12)).clip(1))
