"""An image file, or a folder of them."""

import re
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.core.images import decode_compressed
from fer_ros.core.types import NANOSECONDS, Frame
from fer_ros.sources.protocol import Frames

SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
_MAX_FILE_BYTES = 1 << 29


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
                if file.stat().st_size > _MAX_FILE_BYTES:
                    raise InputError(f"it is larger than {_MAX_FILE_BYTES >> 20} MiB")
                bgr = decode_compressed(file.read_bytes())
            except (OSError, InputError) as error:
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
    return sorted(files, key=_natural_order)


def _natural_order(file: Path) -> tuple[list[int | str], Path]:
    """Puts 2.png before 10.png."""
    parts = re.split(r"([0-9]+)", str(file).lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file
