"""A trained `cnn` model as a starting point: its graph, and its view of a face."""

import numpy as np
import onnx
from numpy.typing import NDArray
from tqdm import tqdm

from fer_ros.core.errors import InputError
from fer_ros.core.files import user_path
from fer_ros.core.labels import LABELS
from fer_ros.core.model_file import ModelFile
from fer_ros.core.resources import SHIPPED_MODEL
from fer_ros.core.runtime import Runtime
from fer_ros.core.types import Pixels
from fer_ros.methods import cnn
from fer_ros.methods.loading import load_model

_BATCH = 64


def load_cnn(path: str) -> tuple[ModelFile, onnx.ModelProto]:
    """A file that `train --method cnn` wrote, and its graph. An empty path is the shipped model."""
    load_model(path)  # For its checks.
    stored = ModelFile.load(user_path(path) if path else SHIPPED_MODEL)
    if stored.method == cnn.METHOD and stored.labels == LABELS:
        graph = onnx.load_from_string(stored.parts[cnn.GRAPH_PART])
        if [node.op_type for node in graph.graph.node[-2:]] == ["Gemm", "Softmax"]:
            return stored, graph
    raise InputError(f"cannot start from {path}: `fer-ros train --method cnn` did not write it")


class Embedder:
    def __init__(self, path: str, threads: int) -> None:
        stored, model = load_cnn(path)
        self.preprocessing = stored.preprocessing
        self._mirrors_itself = model.graph.node[0].op_type == "Slice"
        last_layer = model.graph.node[-2]
        self._outputs = [last_layer.input[0], last_layer.output[0]]
        model.graph.output.extend(map(onnx.helper.make_empty_tensor_value_info, self._outputs))
        self._session = Runtime(threads).open(model.SerializeToString())

    def embed(self, crops: Pixels) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The last layer's N×D input and N×7 logits, each averaged with the mirror image's."""
        parts = []
        for start in tqdm(range(0, len(crops), _BATCH), "looking", leave=False, disable=None):
            batch = crops[start : start + _BATCH]
            views = [batch] if self._mirrors_itself else [batch, batch[:, :, ::-1]]
            inputs = self.preprocessing.normalise(np.concatenate(views))
            outputs = self._session.run(self._outputs, {cnn.INPUT: inputs})
            shape = len(views), len(batch), -1
            parts.append([each.reshape(shape).mean(0, float) for each in outputs])
        features, logits = map(np.concatenate, zip(*parts, strict=True))
        return features, logits
