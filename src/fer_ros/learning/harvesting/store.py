"""A harvested set on disk, which later harvests add to."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.core.files import check_writable_folder, is_vacant
from fer_ros.core.types import NANOSECONDS
from fer_ros.learning.cleaning.report import REPORT
from fer_ros.learning.datasets.manifest import (
    MANIFEST,
    file_name,
    read_manifest,
    write_crop,
    write_manifest,
)
from fer_ros.learning.harvesting.harvester import Pick
from fer_ros.learning.harvesting.settings import HarvestSettings


def check_output(folder: Path) -> None:
    check_writable_folder(folder)
    if (folder / REPORT).exists():
        raise InputError(f"will not add to {folder}: `clean` wrote it, and may write it again")
    if not (is_vacant(folder) or read_manifest(folder)):
        raise InputError(
            f"will not add to {folder}: it is not empty, and has no {MANIFEST} of a harvest"
        )


def add_picks(
    folder: Path, picks: Sequence[tuple[str, Pick]], settings: HarvestSettings
) -> list[Pick]:
    """Store picks with their sources, and return those that the set never held before."""
    rows = read_manifest(folder)
    added = {}
    for source, pick in picks:
        seen = pick.sighting
        # Named by its pixels, so a second harvest of a recording neither doubles nor overwrites.
        item = f"{pick.label}/{hashlib.sha256(seen.crop.tobytes()).hexdigest()[:16]}.png"
        if file_name(item) in rows:
            continue
        added[item] = pick
        seconds, nanoseconds = divmod(seen.stamp_ns, NANOSECONDS)
        rows[file_name(item)] = {
            "item": item,
            "label": pick.label,
            "labelled_by": "user" if settings.label else "model",
            "source": seen.file or source,
            "stamp": "" if seen.file else f"{seconds}.{nanoseconds:09}",
            "track": str(seen.track),
            "person": settings.person,
        }
    try:
        for item, pick in added.items():
            write_crop(folder, item, pick.sighting.crop)
        write_manifest(folder, rows.values())
    except BaseException:
        for item in added:
            (folder / item).unlink(missing_ok=True)
        raise
    return list(added.values())
