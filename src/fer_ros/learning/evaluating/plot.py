"""The confusion matrix and the calibration curve as a picture."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fer_ros.core.labels import LABELS
from fer_ros.learning.evaluating.evaluation import Evaluation
from fer_ros.learning.evaluating.scores import Scores


def plot(evaluations: list[Evaluation]) -> Figure:
    figure = Figure((10, 4.6 * len(evaluations)), layout="constrained")
    rows = figure.subplots(len(evaluations), 2, squeeze=False)
    for each, (left, right) in zip(evaluations, rows, strict=True):
        title = f"{each.model}\non {each.dataset}".encode(errors="replace").decode()
        left.set_title(title, parse_math=False)
        _confusion(left, each.scores)
        _calibration(right, each.scores)
    return figure


def _confusion(axes: Axes, scores: Scores) -> None:
    shares = scores.confusion / scores.confusion.sum(1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(scores.confusion):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(count or ""), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(LABELS)), LABELS, rotation=40, ha="right")
    axes.set_yticks(range(len(LABELS)), LABELS)
    axes.set(xlabel="answer", ylabel="label")


def _calibration(axes: Axes, scores: Scores) -> None:
    images, confidence, accuracy = np.array(scores.calibration).T
    axes.plot([0, 1], [0, 1], color="grey", linewidth=1)
    axes.scatter(confidence, accuracy, 10 + 400 * images / images.sum())
    axes.set(xlabel="confidence", ylabel="share right", aspect="equal")
    axes.set_title(f"calibration error {scores.calibration_error:.3f}")
