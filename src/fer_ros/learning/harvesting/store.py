"""A harvested set on disk, which later harvests add to and correct."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from fer_ros.core.errors import InputError
from fer_ros.core.files import check_writable_folder, is_vacant, writing
from fer_ros.core.photos import read_photo
from fer_ros.core.types import NANOSECONDS
from fer_ros.learning.cleaning.report import REPORT
from fer_ros.learning.datasets import manifest
from fer_ros.learning.harvesting.harvester import Harvest, Pick, crop_name
from fer_ros.learning.harvesting.peaks import similarities
from fer_ros.learning.harvesting.settings import HarvestSettings

Rows = dict[str, manifest.Row]  # By the crop's name.


class Stored(NamedTuple):
    added: list[Pick]
    corrected: Counter[str]  # Earlier crops, by the column that has changed.


def check_output(folder: Path) -> None:
    check_writable_folder(folder)
    if (folder / REPORT).exists():
        raise InputError(f"will not add to {folder}: `clean` wrote it, and may write it again")
    if not (is_vacant(folder) or manifest.has_manifest(folder)):
        raise InputError(f"will not add to {folder}: it is not empty, and holds no earlier harvest")
    manifest.read_manifest(folder)  # A fault in it should not wait until the work is done.


def store(folder: Path, harvests: Sequence[Harvest], settings: HarvestSettings) -> Stored:
    """Add the new picks and correct the earlier ones, all or nothing."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"), ExitStack() as undo:
            if not manifest.has_manifest(folder):  # Make the folder ours, even if we are killed.
                manifest.write_manifest(folder, [])
            rows, stored = manifest.read_manifest(folder), Stored([], Counter())
            for harvest in harvests:
                stored.corrected.update(_correct(folder, rows, harvest, settings, undo))
                stored.added.extend(_add(folder, rows, harvest, settings, undo))
            manifest.write_manifest(folder, rows.values())
            undo.pop_all()
    return stored


def _correct(
    folder: Path, rows: Rows, harvest: Harvest, settings: HarvestSettings, undo: ExitStack
) -> Iterator[str]:
    """Give the earlier crops of these faces the user's person and label. Yields each change."""
    earlier = {name: rows[name] for name in harvest.seen & rows.keys()}
    for row in earlier.values():
        if settings.person and row["person"].removeprefix("./") != settings.person:
            row["person"] = settings.person
            yield "person"
    if settings.label:
        labels = dict(_twins(folder, earlier, harvest.picks, settings))
        labels |= {crop_name(pick.sighting.crop): pick.label for pick in harvest.picks}
        for name in labels.keys() & rows.keys():
            if _relabel(folder, rows[name], name, labels[name], undo):
                yield "label"


def _add(
    folder: Path, rows: Rows, harvest: Harvest, settings: HarvestSettings, undo: ExitStack
) -> Iterator[Pick]:
    for pick in harvest.picks:
        if (name := crop_name(pick.sighting.crop)) not in rows:
            rows[name] = _row(name, pick, harvest.source, settings)
            undo.callback((folder / rows[name]["item"]).unlink, missing_ok=True)
            manifest.write_crop(folder, rows[name]["item"], pick.sighting.crop)
            yield pick


def _twins(
    folder: Path, earlier: Rows, picks: list[Pick], settings: HarvestSettings
) -> Iterator[tuple[str, str]]:
    """Earlier crops that look like a pick, and its label. Another label moves a peak a little."""
    # A faint expression can look like the calm face, so neutral is never corrected this way.
    expressive = [pick for pick in picks if pick.label != "neutral"]
    crops = [pick.sighting.crop for pick in expressive]
    for name, row in earlier.items():
        file = folder / row["label"] / name
        if crops and row["label"] not in ("neutral", expressive[0].label) and file.is_file():
            crop = read_photo(file)[..., 0].copy()  # It is grey.
            if crop.shape == crops[0].shape and any(
                similarities(crops, crop) > settings.duplicate_similarity
            ):
                yield name, expressive[0].label


def _row(name: str, pick: Pick, source: str, settings: HarvestSettings) -> manifest.Row:
    seen = pick.sighting
    seconds, nanoseconds = divmod(seen.stamp_ns, NANOSECONDS)
    return {
        "item": f"{pick.label}/{name}",
        "label": pick.label,
        "labelled_by": "user" if settings.label else "model",
        "source": seen.file or source,
        "stamp": "" if seen.file else f"{seconds}.{nanoseconds:09}",
        "track": str(seen.track),
        "person": settings.person,
    }


def _relabel(folder: Path, row: manifest.Row, name: str, label: str, undo: ExitStack) -> bool:
    """Give an earlier crop the user's label, unless they have moved or deleted it by hand."""
    old, new = folder / row["label"] / name, folder / label / name
    if not old.is_file() or (old == new and row["labelled_by"] == "user"):
        return False
    new.parent.mkdir(exist_ok=True)
    old.replace(new)
    undo.callback(new.replace, old)
    row.update(item=f"{label}/{name}", label=label, labelled_by="user")
    return True
