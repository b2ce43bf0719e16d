"""FER2013 in its published CSV layout, with the FER+ votes where they lie beside it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fer_ros.core.errors import InputError
from fer_ros.core.labels import LABELS
from fer_ros.learning.dataset import UNDECIDED, Dataset, Samples
from fer_ros.learning.tables import read_columns

_SIDE = 48
_IMAGE_FILES = ("fer2013.csv", "fer2013.csv.gz")
_VOTE_FILES = ("fer2013new.csv", "fer2013new.csv.gz")
_SPLITS = {"training": "train", "publictest": "test", "privatetest": "private-test"}
# The first seven are in the order of LABELS, as FER2013's own numbers are.
_VOTES = ("anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral")
_OTHER_VOTES = ("contempt", "unknown", "nf")


def load_fer2013(path: Path) -> Dataset:
    """Load the CSV file at `path`, or the one in that folder."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    images_file = _find(path, _IMAGE_FILES) if path.is_dir() else path
    if images_file is None:
        raise InputError(f"{path} holds no {' or '.join(_IMAGE_FILES)}")

    splits, labels, crops = [], [], []
    for line, (usage, emotion, pixels) in read_columns(images_file, ("usage", "emotion", "pixels")):
        place = f"{images_file}, line {line}"
        splits.append(_split(usage, place))
        labels.append(_whole_numbers([emotion], 1, len(LABELS) - 1, f"{place}: emotion")[0])
        crops.append(_whole_numbers(pixels.split(), _SIDE**2, 255, f"{place}: pixels"))
    if not crops:
        raise InputError(f"{images_file} holds no images")

    if votes_file := _find(images_file.parent, _VOTE_FILES):
        name, votes = "FER2013 with FER+ votes", _read_votes(votes_file, splits)
    else:
        name, votes = "FER2013 with its original labels", np.eye(len(LABELS))[labels]
    expression_votes = votes[:, : len(LABELS)]
    most = votes.max(1)
    shows_expression = (expression_votes.max(1) == most) & (most > 0)
    samples = Samples(
        np.reshape(crops, (-1, _SIDE, _SIDE)),
        (expression_votes / expression_votes.sum(1, keepdims=True).clip(1)).astype(np.float32),
        np.where((votes == most[:, None]).sum(1) == 1, votes.argmax(1), UNDECIDED),
    )
    return Dataset(
        name,
        {
            split: samples.where(shows_expression & (np.array(splits) == split))
            for split in _SPLITS.values()
        },
    )


def _find(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((file for file in sorted(folder.iterdir()) if file.name.lower() in names), None)


def _split(usage: str, place: str) -> str:
    if usage.lower() not in _SPLITS:
        raise InputError(f"{place}: usage {usage!r} is not Training, PublicTest or PrivateTest")
    return _SPLITS[usage.lower()]


def _whole_numbers(cells: list[str], count: int, most: int, what: str) -> NDArray[np.uint8]:
    try:
        numbers = np.array(cells, np.float32)
    except ValueError as error:
        raise InputError(f"{what}: {error}") from error
    if len(numbers) != count or not np.array_equal(numbers, numbers.clip(0, most).round()):
        raise InputError(f"{what} must be {count} whole number(s) from 0 to {most}")
    return numbers.astype(np.uint8)


def _read_votes(path: Path, image_splits: list[str]) -> NDArray[np.float64]:
    splits, votes = [], []
    for line, (usage, *cells) in read_columns(path, ("usage", *_VOTES, *_OTHER_VOTES)):
        splits.append(_split(usage, f"{path}, line {line}"))
        votes.append(_whole_numbers(cells, len(cells), 255, f"{path}, line {line}: votes"))
    if splits != image_splits:
        raise InputError(
            f"{path} does not match the images row for row: it has {len(splits)} rows for "
            f"{len(image_splits)} images, and each row's usage must be the same in both"
        )
    return np.array(votes, np.float64)
