"""Score models on FER2013, against the FER+ votes where fer2013new.csv lies beside it."""

import argparse
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.learning.fer2013 import load_fer2013
from fer_ros.learning.settings import TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET", help="fer2013.csv or its folder.")
    parser.add_argument(
        "--model",
        action="extend",
        nargs="+",
        metavar="FILE",
        help="Model files. Default: the shipped model.",
    )
    parser.add_argument(
        "--split",
        choices=["test", "private-test", "validation"],
        default="test",
        help="PublicTest (the default), PrivateTest, or what `train` holds out by default.",
    )


def execute(options: argparse.Namespace) -> None:
    from fer_ros.learning.evaluation import comparison, report, score
    from fer_ros.methods.loading import load_model, predict_all_labels

    models = {path or "the shipped model": load_model(path) for path in options.model or [None]}
    dataset = load_fer2013(options.dataset)
    training, validation = dataset.splits["train"].split(TrainingSettings().validation_share)
    samples = {**dataset.splits, "validation": validation}[options.split].decided()
    if len(samples) == 0:
        raise InputError(f"{options.dataset} has no {options.split} images with a clear label")
    unseen = ~samples.copies_of(
        training if options.split == "validation" else dataset.splits["train"]
    )

    print(f"{dataset.name}, {options.split} split: {len(samples)} images")
    results = {}
    for name, model in models.items():
        probabilities = predict_all_labels(model, samples.crops)
        results[name] = score(probabilities, samples.labels)
        without_copies = score(probabilities[unseen], samples.labels[unseen])
        print(f"\n{name}\n{report(results[name], without_copies)}")
    if len(results) > 1:
        print(f"\n{comparison(results)}")
