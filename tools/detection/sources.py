"""The pictures that the detector's own networks learn from."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

import skimage

from fer_ros.core.photos import read_photo
from fer_ros.core.types import Pixels

# The benchmark looks for false faces in the other sample pictures.
_SCENERY = ("brick", "chelsea", "coffee", "gravel", "ihc", "motorcycle_left")


def scenery() -> list[Pixels]:
    return [read_photo(Path(skimage.data_dir, f"{name}.png")) for name in _SCENERY]


def training_photos(
    folder: Path, wanted: Callable[[dict[str, str]], bool] = lambda _: True
) -> Iterator[Pixels]:
    with (folder / "labels.csv").open(newline="") as table:
        rows = [row for row in csv.DictReader(table) if row["split"] == "train" and wanted(row)]
    return (read_photo(folder / row["file"]) for row in rows)
