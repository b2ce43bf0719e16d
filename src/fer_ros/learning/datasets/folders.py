"""Class folders: `[split/][person/]class/[person/]image`."""

from functools import cache
from pathlib import Path, PurePosixPath

from fer_ros.core.errors import InputError
from fer_ros.core.labels import NEGATIVE, POSITIVE
from fer_ros.learning.datasets.listing import Entry, Listing
from fer_ros.learning.datasets.names import ClassNames, split_named
from fer_ros.learning.datasets.published import CK_NAME, person_in_name


def class_folders(root: Path, images: list[str], classes: ClassNames) -> Listing:
    """List the images that lie in a folder named for a class, even if that is `root` itself."""

    @cache
    def read(folders: tuple[str, ...]) -> tuple[str, str, tuple[str, ...]]:
        labels = {label for name in folders if (label := classes.find(name))}
        if labels - {POSITIVE, NEGATIVE}:  # As in positive/happy.
            labels -= {POSITIVE, NEGATIVE}
        splits = {split for name in folders if (split := split_named(name))}
        for found in (labels, splits):
            if len(found) > 1:
                raise InputError(
                    f"{root.joinpath(*folders)} could be {' or '.join(sorted(found))}; "
                    "rename or move one of those folders"
                )
        others = tuple(name for name in folders if not classes.find(name) and not split_named(name))
        return "".join(labels), "".join(splits), others

    found = {item: read(PurePosixPath(item).parent.parts) for item in images}
    found = {item: parts for item, parts in found.items() if parts[0]}
    if not found and (label := classes.find(root.resolve().name)):
        found = {item: (label, "", ()) for item in images if "/" not in item}
    # A folder that every image has above it, such as "images", names nobody.
    shared = set.intersection(*(set(others) for _, _, others in found.values())) if found else ()
    entries = []
    for item, (label, split, others) in found.items():
        person = next((name for name in others if name not in shared), "")
        entries.append(Entry(item, label, person_in_name(item) or person, split))
    from_ck = all(CK_NAME.fullmatch(PurePosixPath(item).stem) for item in found)
    return Listing("CK+48" if from_ck else "class folders", entries)
