"""Inference for the `cnn` method: one ONNX graph from normalised crops to probabilities."""

import numpy as np

from fer_ros.core.model_file import ModelFile
from fer_ros.core.runtime import Runtime
from fer_ros.core.types import Floats, Pixels

METHOD = "cnn"
GRAPH_PART = "network.onnx"
INPUT = "crops"
_BATCH = 64  # Bounds the memory that a long list of crops takes.


class CnnModel:
    def __init__(self, stored: ModelFile, runtime: Runtime) -> None:
        self.labels = stored.labels
        self.preprocessing = stored.preprocessing
        self._session = runtime.open(stored.parts[GRAPH_PART])

    def predict(self, crops: Pixels) -> Floats:
        scores = [np.empty((0, len(self.labels)), np.float32)]
        for start in range(0, len(crops), _BATCH):
            inputs = self.preprocessing.normalise(crops[start : start + _BATCH])
            scores += self._session.run(None, {INPUT: inputs})
        return np.concatenate(scores)
