"""What weakly supervised clustering does to spoilt labels, and its paper's Figure 9."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from metering import markdown
from noise import with_noise

from fer_ros import LABELS
from fer_ros.learning.cleaning import wsc
from fer_ros.learning.cleaning.settings import CleaningSettings
from fer_ros.learning.datasets.samples import UNDECIDED, Samples

SEED = 2
SETTINGS = {
    "cnn features": CleaningSettings(),
    "cnn features, pull 0": CleaningSettings(pull=0.0),
    "cnn features, pull 0.1": CleaningSettings(pull=0.1),
    "triangle features": CleaningSettings(features="triangle"),
}


def polarities(samples: Samples) -> Samples:
    """Positive against negative, as in the paper."""
    kept = samples.where(samples.labels != LABELS.index("neutral"))
    return kept.relabelled(wsc.voting_labels(kept.labels, "polarity"))


def compare(test: Samples, work: Path) -> None:
    polar = polarities(test)
    hidden = np.random.default_rng(SEED).random(len(polar)) < 0.8
    cases = {
        "polarity, 30% flipped": (polar, with_noise(polar.labels, 0.3, SEED)),
        "polarity, all right": (polar, polar.labels),
        "polarity, 80% missing": (polar, np.where(hidden, UNDECIDED, polar.labels)),
        "seven labels, 30% wrong": (test, with_noise(test.labels, 0.3, SEED)),
    }
    rows = [["Labels right afterwards", *cases]]
    for name, settings in SETTINGS.items():
        rows.append([name])
        for samples, given in cases.values():
            with redirect_stdout(sys.stderr):
                verdict = wsc.weakly_supervised_clustering(samples.relabelled(given), settings)
            right = (verdict.labels == samples.labels).mean()
            rows[-1].append(f"{right:.1%}" + ("" if verdict.changed.any() else ", unchanged"))
    print(markdown(rows))
    figure_9(polar).savefig(work / "clusters.png", dpi=80)
    print(f"wrote {work / 'clusters.png'}")


def figure_9(samples: Samples) -> Figure:
    """The plain majority vote at each cut, without the checks that `clean` adds."""
    given = with_noise(samples.labels, 0.3, SEED)
    figure = Figure((10, 3.6), layout="constrained")
    for axes, features in zip(figure.subplots(1, 2, sharey=True), ("cnn", "triangle"), strict=True):
        settings = CleaningSettings(features=features)
        with redirect_stdout(sys.stderr):
            tree = wsc.hierarchy(wsc.neighbour_graph(samples, given, settings), given, settings)
        best = tree.count - int(tree.modularity.argmax())
        counts = sorted(
            n for n in {best, *2 ** np.arange(1, 11)} if n >= tree.count - len(tree.merges)
        )
        votes = (wsc.majority(tree.cut(tree.count - count), given)[0] for count in counts)
        axes.plot(
            counts, [(each == samples.labels).mean() for each in votes], "^-", label="accuracy"
        )
        axes.plot(counts, tree.modularity[tree.count - np.array(counts)], "s-", label="modularity")
        axes.axvline(best, color="grey", linewidth=1, label="the cut")
        axes.axhline(0.7, color="grey", linestyle=":", label="the given labels")
        axes.set_xscale("log", base=2)
        axes.set(title=f"{features} features", xlabel="clusters", ylim=(0, 1))
    axes.legend()
    return figure
