"""What a layout says about its images, before any is read."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.learning.datasets.samples import Skipped
from fer_ros.sources.stills import SUFFIXES, natural_order

MAX_IMAGES = 500_000
NO_LABEL = "no label"
# We cannot decode all of these, but must not pass over them in silence.
_IMAGE_SUFFIXES = {*SUFFIXES, ".jfif", ".jpe", ".heic", ".heif", ".avif", ".gif", ".dng", ".jxl"}


@dataclass(frozen=True)
class Entry:
    item: str  # The image's path from the set's folder.
    label: str  # One of LABELS, or the name of a class that we lack.
    person: str = ""
    split: str = ""
    sequence: str = ""  # Shared by frames that run, in this order, from neutral to the label.


@dataclass
class Listing:
    layout: str
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def is_image(item: str) -> bool:
    return os.path.splitext(item)[1].lower() in _IMAGE_SUFFIXES


def refuse_too_many(count: int, path: Path) -> None:
    if count > MAX_IMAGES:
        raise InputError(f"{path} holds more than {MAX_IMAGES:,} images, which is the limit")


def files_under(root: Path) -> list[str]:
    """Relative paths in natural order, through links and without hidden files."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    items = []
    for folder, folders, names in os.walk(root, onerror=refuse, followlinks=True):
        relative = Path(folder).relative_to(root)
        above = {(root / step).resolve() for step in (relative, *relative.parents)}
        folders[:] = [
            name
            for name in folders
            # Synology keeps thumbnails in @eaDir. A link to a folder above would never end.
            if not name.startswith((".", "@eaDir")) and Path(folder, name).resolve() not in above
        ]
        items += [(relative / name).as_posix() for name in names if not name.startswith(".")]
        refuse_too_many(len(items), root)
    return sorted(items, key=natural_order)
