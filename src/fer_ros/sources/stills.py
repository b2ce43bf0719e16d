"""An image file, or a folder of them."""

import re
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.core.images import read_image
from fer_ros.core.types import NANOSECONDS, Frame
from fer_ros.sources.protocol import Frames

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


class Stills:
    live = False

    def __init__(self, path: Path, fps: float) -> None:
        self._files = _images_under(path) if path.is_dir() else [path]
        if not self._files:
            raise InputError(f"{path} holds no images and is not a bag (it has no metadata.yaml)")
        self.fps = fps
        self.length: int | None = len(self._files)

    def frames(self) -> Frames:
        for index, file in enumerate(self._files):
            try:
                bgr = read_image(file)
            except InputError as error:
                raise InputError(f"cannot read {file}: {error}") from error
            yield Frame(bgr, round(index * NANOSECONDS / self.fps), file=str(file))


def _images_under(folder: Path) -> list[Path]:
    files = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in SUFFIXES
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
    return sorted(files, key=natural_order)


def natural_order(file: Path | str) -> tuple[list[int | str], str]:
    """Puts 2.png before 10.png."""
    parts = re.split(r"([0-9]+)", str(file).lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(file)
