"""Fine-tune the shipped model on one or more data sets, or train a new one."""

import argparse
import zipfile
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from fer_ros.cli.flags import add_flags, given
from fer_ros.core.errors import InputError
from fer_ros.core.files import check_writable
from fer_ros.learning.cleaning.settings import CleaningSettings
from fer_ros.learning.datasets import fer2013
from fer_ros.learning.datasets.samples import Dataset
from fer_ros.learning.datasets.settings import DataSettings
from fer_ros.learning.settings import FINE_TUNING, TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "When fine-tuning, the defaults are "
        + ", ".join(f"--{name.replace('_', '-')} {value}" for name, value in FINE_TUNING.items())
        + ". After an interruption, the same command resumes from FILE.checkpoint."
    )
    parser.add_argument("datasets", nargs="+", type=Path, metavar="DATASET")
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="The model file."
    )
    parser.add_argument("--method", choices=["cnn"], default="cnn", help="The kind of model.")
    parser.add_argument(
        "--start",
        metavar="MODEL",
        help="`shipped`, `scratch` or a model file. Default: shipped, but scratch when FER2013 is "
        "among the sets, since the shipped model has learnt that already.",
    )
    parser.add_argument(
        "--clean", action="store_true", help="First clean the labels, as `clean` does by default."
    )
    add_flags(parser, TrainingSettings)
    add_flags(parser, DataSettings)


def execute(options: argparse.Namespace) -> None:
    from fer_ros.learning.datasets.loading import combine, load_dataset, report_skipped
    from fer_ros.learning.embedding import load_cnn

    start = _start(options)
    defaults: dict[str, Any] = {} if start is None else FINE_TUNING
    settings = TrainingSettings(**defaults | given(options, TrainingSettings))
    data = DataSettings(**given(options, DataSettings))
    output: Path = options.output
    check_writable(output)
    if output.is_file() and output.stat().st_size and not _is_model(output):
        raise InputError(f"will not overwrite {output}: it is not a model file")
    preprocessing = None if start is None else load_cnn(start)[0].preprocessing

    from fer_ros.learning.cnn import fine_tune_cnn, train_cnn

    if start is None:
        import_module("onnxscript")  # The export needs it; find that out before training.
    dataset = combine([load_dataset(path, data, preprocessing) for path in options.datasets])
    report_skipped(dataset.skipped)
    if options.clean:
        cleaning = CleaningSettings(model=start or "", seed=settings.seed, threads=settings.threads)
        dataset = _cleaned(dataset, cleaning)
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    if start is None:
        train_cnn(dataset, settings, checkpoint).save(output)
    else:
        fine_tune_cnn(dataset, settings, checkpoint, start).save(output)
    checkpoint.unlink()
    print(f"wrote {output}")


def _start(options: argparse.Namespace) -> str | None:
    """A model file's path, which is empty for the shipped model, or None for a new network."""
    if options.start is None:
        relearns = any(path.exists() and fer2013.table_at(path) for path in options.datasets)
        return None if relearns else ""
    return {"shipped": "", "scratch": None}.get(options.start, options.start)


def _is_model(file: Path) -> bool:
    return zipfile.is_zipfile(file) and zipfile.Path(file, "manifest.json").exists()


def _cleaned(dataset: Dataset, settings: CleaningSettings) -> Dataset:
    from fer_ros.learning.cleaning.confident import confident_learning

    samples = dataset.splits["train"]
    verdict = confident_learning(samples, settings)
    print(f"cleaning: {verdict.summary()}")
    return replace(dataset, splits={**dataset.splits, "train": verdict.applied_to(samples)})
