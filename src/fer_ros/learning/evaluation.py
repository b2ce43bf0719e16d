"""Scoring a model on labelled crops."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from fer_ros.core.labels import LABELS
from fer_ros.core.types import Floats

_CALIBRATION_BINS = 15


@dataclass(frozen=True)
class Scores:
    confusion: NDArray[np.int64]  # 7×7; a row per true label, a column per answer.
    calibration_error: float

    @property
    def count(self) -> int:
        return int(self.confusion.sum())

    @property
    def right(self) -> int:
        return int(self.confusion.trace())

    @property
    def mean_recall(self) -> float:
        """Over the classes that have images."""
        totals = self.confusion.sum(1)
        return float((self.confusion.diagonal()[totals > 0] / totals[totals > 0]).mean())


def score(probabilities: Floats, labels: NDArray[np.int64]) -> Scores:
    """Score N×7 probabilities against N labels."""
    answers, confidence = probabilities.argmax(1), probabilities.max(1)
    confusion = np.zeros((len(LABELS), len(LABELS)), np.int64)
    np.add.at(confusion, (labels, answers), 1)
    bins = (confidence * _CALIBRATION_BINS).astype(int).clip(0, _CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, confidence - (answers == labels))
    return Scores(confusion, float(np.abs(gaps).sum() / max(len(labels), 1)))


def share_with_interval(right: int, count: int) -> str:
    """A percentage and its 95% Wilson interval."""
    if count == 0:
        return "-"
    low, high = binomtest(right, count).proportion_ci(method="wilson")
    return f"{right / count:.1%} ({100 * low:.1f}-{100 * high:.1f})"


def report(scores: Scores, unseen: Scores) -> str:
    """`unseen` scores the images that are not exact copies of training images."""
    lines = [
        f"accuracy           {share_with_interval(scores.right, scores.count)}",
        f"  without copies   {share_with_interval(unseen.right, unseen.count)}"
        f" on {unseen.count} images that are not also training images",
        f"mean recall        {scores.mean_recall:.1%}",
        f"calibration error  {scores.calibration_error:.3f}",
        "",
        f"{'':10}{'images':>7}{'recall (95%)':>21}{'precision':>10}  answered as:",
        " " * 48 + "".join(f"{label:>10}" for label in LABELS),
    ]
    for index, (label, row) in enumerate(zip(LABELS, scores.confusion.tolist(), strict=True)):
        answered = scores.confusion[:, index].sum()
        precision = f"{row[index] / answered:.1%}" if answered else "-"
        lines.append(
            f"{label:10}{sum(row):7}{share_with_interval(row[index], sum(row)):>21}{precision:>10}"
            + "".join(f"{count:10}" for count in row)
        )
    return "\n".join(lines)


def comparison(results: dict[str, Scores]) -> str:
    rows = [
        f"{scores.right / scores.count:8.1%}  {scores.mean_recall:11.1%}  {name}"
        for name, scores in results.items()
    ]
    return "\n".join(["accuracy  mean recall  model", *rows])
