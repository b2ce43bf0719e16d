"""MTCNN's three networks (Zhang et al., 2016) as ONNX graphs, from the `mtcnn` package's weights.

Each graph takes N×3×H×W RGB scaled to [-1, 1] and gives its heads in order: box offsets,
landmarks (O-Net alone), and the probabilities of background and face.
"""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from typing import Any

import joblib
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from fer_ros.core.types import Floats

INPUT = "image"


class _Builder:
    """Appends layers, taking their weights in the order and the layout that Keras stores."""

    def __init__(self, network: str) -> None:
        # Importing mtcnn would need TensorFlow, so only its files are used.
        file = distribution("mtcnn").locate_file(f"mtcnn/assets/weights/{network}.lz4")
        self._weights: Iterator[Floats] = iter(joblib.load(str(file)))
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, source: str, *constants: Floats, **attributes: Any) -> str:
        name = f"{operator}{len(self._nodes)}"
        tensors = [
            numpy_helper.from_array(np.ascontiguousarray(constant, np.float32), f"{name}_{index}")
            for index, constant in enumerate(constants)
        ]
        self._constants += tensors
        inputs = [source, *(tensor.name for tensor in tensors)]
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def convolution(self, source: str) -> str:
        kernel = next(self._weights).transpose(3, 2, 0, 1)
        return self.add("Conv", source, kernel, next(self._weights))

    def dense(self, source: str) -> str:
        return self.add("Gemm", source, next(self._weights), next(self._weights))

    def stage(self, source: str, pool: int = 0, padding: str = "VALID") -> str:
        """Convolution, PReLU and, if `pool` is a kernel size, max pooling."""
        output = self.convolution(source)
        output = self.add("PRelu", output, next(self._weights).reshape(-1, 1, 1))
        if pool:
            shape = {"kernel_shape": [pool, pool], "strides": [2, 2], "auto_pad": padding}
            output = self.add("MaxPool", output, **shape)
        return output

    def hidden(self, source: str) -> str:
        # The weights expect the features in the order width, height, channel.
        flat = self.add("Flatten", self.add("Transpose", source, perm=[0, 3, 2, 1]))
        output = self.dense(flat)
        return self.add("PRelu", output, next(self._weights))

    def finish(self, *heads: str) -> bytes:
        outputs = [*heads[:-1], self.add("Softmax", heads[-1], axis=1)]
        graph = helper.make_graph(
            self._nodes,
            "mtcnn",
            [helper.make_tensor_value_info(INPUT, TensorProto.FLOAT, ["n", 3, "h", "w"])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=7)
        return bytes(model.SerializeToString())


@cache
def proposal_graph() -> bytes:
    net = _Builder("pnet")
    features = net.stage(net.stage(net.stage(INPUT, 2, "SAME_UPPER")))
    return net.finish(net.convolution(features), net.convolution(features))


@cache
def refinement_graph() -> bytes:
    net = _Builder("rnet")
    features = net.hidden(net.stage(net.stage(net.stage(INPUT, 3, "SAME_UPPER"), 3)))
    return net.finish(net.dense(features), net.dense(features))


@cache
def output_graph() -> bytes:
    net = _Builder("onet")
    features = net.stage(net.stage(net.stage(INPUT, 3, "SAME_UPPER"), 3), 2, "SAME_UPPER")
    features = net.hidden(net.stage(features))
    return net.finish(net.dense(features), net.dense(features), net.dense(features))
