"""Labelled face crops in memory, and splitting them so that people stay on one side."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fer_ros.core.labels import LABELS, NEGATIVE, POSITIVE
from fer_ros.core.types import Floats, Pixels

UNDECIDED = -1
CLASSES = (*LABELS, POSITIVE, NEGATIVE)  # Only sets of weak labels hold the last two.
SPLITS = ("train", "validation", "test", "private-test")

Labels = NDArray[np.int64]
Mask = NDArray[np.bool_]
Texts = NDArray[np.object_]


@dataclass(frozen=True)
class Samples:
    crops: Pixels  # N×48×48
    targets: Floats  # N×7, each row a distribution over LABELS
    labels: Labels  # N indices into CLASSES, UNDECIDED where there is none or the voters were split
    items: Texts  # Each image's path within its set, or its row number
    people: Texts  # Empty where the person is not known

    @classmethod
    def of(
        cls,
        crops: Pixels,
        labels: Sequence[int] | Labels,
        items: Sequence[str] | None = None,
        people: Sequence[str] | None = None,
    ) -> "Samples":
        """Samples with one label each, by default numbered from 1 and of unknown people."""
        numbers = np.array(labels, np.int64)
        return cls(
            crops,
            _one_hot(numbers),
            numbers,
            np.array(items or [str(row + 1) for row in range(len(crops))], object),
            np.array(people or [""] * len(crops), object),
        )

    @classmethod
    def joined(cls, parts: Sequence["Samples"]) -> "Samples":
        columns = zip(*(part._columns() for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))

    def __len__(self) -> int:
        return len(self.crops)

    def _columns(self) -> list[NDArray[Any]]:
        return [getattr(self, column.name) for column in fields(self)]

    def where(self, keep: Mask | Labels) -> "Samples":
        return Samples(*(column[keep] for column in self._columns()))

    def sample(self, count: int, seed: int) -> "Samples":
        """At most `count` at random. A smaller sample is part of a larger one."""
        return self.where(np.random.default_rng(seed).permutation(len(self))[:count])

    def decided(self) -> "Samples":
        """The samples that can be scored."""
        return self.where(self.labels != UNDECIDED)

    def relabelled(self, labels: Labels) -> "Samples":
        """A sample whose label stays also keeps its votes."""
        targets = np.where((labels == self.labels)[:, None], self.targets, _one_hot(labels))
        return Samples(self.crops, targets, labels, self.items, self.people)

    def copies_of(self, other: "Samples") -> Mask:
        seen = {crop.tobytes() for crop in other.crops}
        return np.array([crop.tobytes() in seen for crop in self.crops], bool)

    def groups(self, by_person: bool = True) -> Labels:
        """A 32-bit number that the images of one person share, and so do exact copies."""
        return np.array(
            [
                zlib.crc32(ascii(person).encode() if person and by_person else crop.tobytes())
                for person, crop in zip(self.people, self.crops, strict=True)
            ],
            np.int64,
        )

    def split(self, share: float) -> tuple["Samples", "Samples"]:
        """Return the rest and about `share`, which is empty if every person has too many images."""
        groups = self.groups()
        known = self.people != ""
        held = ~known & (groups < share * 2**32)
        room = share * known.sum()
        chosen = []
        for person, count in zip(*np.unique(groups[known], return_counts=True), strict=True):
            if count <= 2 * room:
                chosen.append(person)
                room -= count
        held |= known & np.isin(groups, chosen)
        return self.where(~held), self.where(held)

    def digest(self) -> str:
        return hashlib.sha256(self.crops.tobytes() + self.targets.tobytes()).hexdigest()


class Skipped(NamedTuple):
    item: str
    reason: str


@dataclass(frozen=True)
class Dataset:
    name: str
    splits: dict[str, Samples]  # One for each of SPLITS, possibly empty
    skipped: tuple[Skipped, ...] = ()
    divided: bool = True  # False for a set with no splits of its own, which is all in "train"

    @classmethod
    def of(cls, name: str, samples: Samples) -> "Dataset":
        """A set with no splits of its own."""
        nothing = samples.where(np.zeros(len(samples), bool))
        return cls(name, dict.fromkeys(SPLITS, nothing) | {"train": samples}, divided=False)

    def for_training(self, validation_share: float) -> tuple[Samples, Samples]:
        """What to learn from, and the set's own validation split or else a share held out."""
        if len(self.splits["validation"]):
            return self.splits["train"], self.splits["validation"].decided()
        samples, validation = self.splits["train"].split(validation_share)
        return samples, validation.decided()

    def with_training(self, samples: Samples) -> "Dataset":
        return replace(self, splits={**self.splits, "train": samples})

    def for_testing(self) -> Samples:
        return self.splits["test" if self.divided else "train"].decided()


def _one_hot(labels: Labels) -> Floats:
    return np.asarray(labels[:, None] == np.arange(len(LABELS)), np.float32)
