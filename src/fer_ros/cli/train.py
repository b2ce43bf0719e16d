"""Train a model on FER2013, with the FER+ votes where fer2013new.csv lies beside it."""

import argparse
import zipfile
from importlib import import_module
from pathlib import Path

from fer_ros.cli.flags import add_flags, given
from fer_ros.core.errors import InputError
from fer_ros.core.files import check_writable
from fer_ros.learning.fer2013 import load_fer2013
from fer_ros.learning.settings import TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "After an interruption, the same command resumes from FILE.checkpoint."
    parser.add_argument("dataset", type=Path, metavar="DATASET", help="fer2013.csv or its folder.")
    parser.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="The model file."
    )
    parser.add_argument("--method", choices=["cnn"], default="cnn", help="The kind of model.")
    add_flags(parser, TrainingSettings)


def execute(options: argparse.Namespace) -> None:
    settings = TrainingSettings(**given(options, TrainingSettings))
    output: Path = options.output
    check_writable(output)
    if output.is_file() and output.stat().st_size and not zipfile.is_zipfile(output):
        raise InputError(f"will not overwrite {output}: it is not a model file")

    from fer_ros.learning.cnn import train_cnn

    import_module("onnxscript")  # The export needs it; find that out before training, not after.
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    train_cnn(load_fer2013(options.dataset), settings, checkpoint).save(output)
    checkpoint.unlink()
    print(f"wrote {output}")
