"""Labelled face crops in memory."""

import hashlib
import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fer_ros.core.types import Floats, Pixels

UNDECIDED = -1


@dataclass(frozen=True)
class Samples:
    crops: Pixels  # N×48×48
    targets: Floats  # N×7, each row a distribution over LABELS
    labels: NDArray[np.int64]  # N indices into LABELS, UNDECIDED where the voters were split

    def __len__(self) -> int:
        return len(self.crops)

    def where(self, keep: NDArray[np.bool_]) -> "Samples":
        return Samples(self.crops[keep], self.targets[keep], self.labels[keep])

    def decided(self) -> "Samples":
        """The samples that can be scored."""
        return self.where(self.labels != UNDECIDED)

    def copies_of(self, other: "Samples") -> NDArray[np.bool_]:
        seen = {crop.tobytes() for crop in other.crops}
        return np.array([crop.tobytes() in seen for crop in self.crops], bool)

    def split(self, share: float) -> tuple["Samples", "Samples"]:
        """Return the rest and about `share`. The pixels decide, so copies stay on one side."""
        held = np.array([zlib.crc32(crop.tobytes()) < share * 2**32 for crop in self.crops], bool)
        return self.where(~held), self.where(held)

    def digest(self) -> str:
        return hashlib.sha256(self.crops.tobytes() + self.targets.tobytes()).hexdigest()


@dataclass(frozen=True)
class Dataset:
    name: str
    splits: dict[str, Samples]  # "train", "test" and "private-test", each possibly empty
