"""The paper's Experiment 1: how well each rule finds labels that were spoilt on purpose."""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
from cleanlab.filter import find_label_issues
from matplotlib.figure import Figure
from metering import markdown
from noise import unanimous, with_noise
from scipy.special import softmax

from fer_ros.learning.cleaning.confident import judge
from fer_ros.learning.cleaning.from_scratch import scratch_logits
from fer_ros.learning.cleaning.settings import CleaningSettings
from fer_ros.learning.cleaning.threshold import search_coefficients
from fer_ros.learning.cleaning.verdict import DROPPED, Doubles, Measures, Verdict, measure
from fer_ros.learning.datasets.loading import load_dataset
from fer_ros.learning.datasets.samples import Labels, Samples

SHARES = (0.1, 0.2, 0.3)
TUNING_SHARE, TUNING_SEED, TEST_SEED = 0.2, 1, 2
SOURCES = ("in-sample", "out-of-fold")
PAPER = (  # DC and RC from its Table 2.
    ("1.03,1.03,1.08,1,1.02,1,1.08", 0.01),
    ("1.05,1.065,1.023,1.01,1.02,1.01,1.08", 0.002),
    ("1.066,1.08,1.04,1,1.033,1.02,1.024", 0.008),
    ("1.2,1.3,1.1,1.1,1.1,1.2,1.08", 0.02),
    ("1.05,1.3,1.05,1.06,1.3,1,1.01", 0.03),
    ("1", 0.0),
)
CLEANLAB_FILTERS = ("prune_by_noise_rate", "prune_by_class", "both", "confident_learning")

Results = dict[tuple[str, float], dict[str, Measures]]


def cleanlab(logits: Doubles, given: Labels, filter_by: str) -> Verdict:
    """cleanlab only flags. For the last two measures, a flagged image gets its predicted class."""
    flagged = find_label_issues(given, softmax(logits, 1), filter_by=filter_by, n_jobs=1)
    predicted = np.where(logits.argmax(1) == given, DROPPED, logits.argmax(1))
    return Verdict(given, np.where(flagged, predicted, given), flagged.astype(float))


def run(samples: Samples, settings: CleaningSettings, work: Path) -> Results:
    truth = samples.labels

    def spoilt(share: float, seed: int) -> tuple[Doubles, Labels]:
        given = with_noise(truth, share, seed)
        with redirect_stdout(sys.stderr):
            return scratch_logits(samples.relabelled(given), settings, work), given

    logits, given = spoilt(TUNING_SHARE, TUNING_SEED)
    dc, rc = search_coefficients(softmax(logits, 1), given, (given != truth).astype(float))
    best_filter = max(
        CLEANLAB_FILTERS, key=lambda name: measure(cleanlab(logits, given, name), truth).f1
    )
    ours = measure(judge(logits, given, settings), truth).f1
    print(
        f"{settings.probabilities}, tuning seed: the search chose DC {np.round(dc, 3).tolist()} "
        f"and RC {rc}; cleanlab's best filter is {best_filter}; posterior has F1 {ours:.3f}"
    )
    paper = replace(settings, rule="threshold")
    rules = {f"paper {n}": replace(paper, dc=dc, rc=rc) for n, (dc, rc) in enumerate(PAPER, 1)}
    rules["searched"] = replace(paper, dc=",".join(map(str, dc)), rc=rc)
    rules["posterior"] = settings

    results = {}
    for share in SHARES:
        logits, given = spoilt(share, TEST_SEED)
        verdicts = {name: judge(logits, given, rule) for name, rule in rules.items()}
        verdicts["cleanlab"] = cleanlab(logits, given, CLEANLAB_FILTERS[0])
        verdicts["cleanlab, tuned"] = cleanlab(logits, given, best_filter)
        results[settings.probabilities, share] = {
            name: measure(verdict, truth) for name, verdict in verdicts.items()
        }
    return results


def table(results: Results) -> str:
    rows = [["probabilities", "noise", "rule", *Measures._fields]]
    for (source, share), rules in results.items():
        for rule, measures in rules.items():
            rows.append([source, f"{share:.0%}", rule, *(f"{each:.3f}" for each in measures)])
    return markdown(rows)


def plot(results: Results) -> Figure:
    figure = Figure((13, 7), layout="constrained")
    for axes, name in zip(figure.subplots(2, 3, sharex=True).flat, Measures._fields, strict=True):
        for (source, share), rules in results.items():
            values = [getattr(measures, name) for measures in rules.values()]
            marker = "o" if source == SOURCES[0] else "x"
            colour = f"C{SHARES.index(share)}"
            axes.plot(list(rules), values, marker, color=colour, label=f"{share:.0%}, {source}")
        axes.set_title(name.replace("_", " "))
        axes.tick_params("x", labelrotation=60)
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that holds fer2013/.")
    parser.add_argument("--work", type=Path, default=Path("results/noise_detection"))
    parser.add_argument("--epochs", type=int, default=CleaningSettings().epochs)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    folder = options.data / "fer2013"
    samples = Samples.joined(list(unanimous(load_dataset(folder), folder).values()))
    print(f"{len(samples)} unanimous images")
    results = {}
    for source in SOURCES:
        settings = CleaningSettings(probabilities=source, folds=3, epochs=options.epochs)
        results |= run(samples, settings, options.work)
    print(table(results))
    plot(results).savefig(options.work / "measures.png", dpi=80)
    print(f"wrote {options.work / 'measures.png'}")


if __name__ == "__main__":
    main()
