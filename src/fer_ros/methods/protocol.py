"""What every kind of model offers."""

from typing import Protocol

from fer_ros.core.preprocessing import Preprocessing
from fer_ros.core.types import Floats, Pixels


class Model(Protocol):
    labels: tuple[str, ...]
    preprocessing: Preprocessing

    def predict(self, crops: Pixels) -> Floats:
        """N×48×48 uint8 crops, framed as FER2013's, to N×len(labels) probabilities."""
        ...
