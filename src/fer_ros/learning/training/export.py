"""From a torch network to the ONNX graph that the robot runs."""

import logging
import warnings
from copy import deepcopy

import onnx
import torch
from torch import nn

from fer_ros.core.types import Floats
from fer_ros.learning.training.networks.face_network import FaceNetwork
from fer_ros.methods import cnn


@torch.no_grad()
def export_graph(network: FaceNetwork, size: int, shift: Floats, temperature: float) -> bytes:
    """A graph that gives softmax((logits + shift) / temperature) for any number of crops."""
    network = deepcopy(network).to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    network.classifier.bias.add_(torch.from_numpy(shift)).div_(temperature)
    network.classifier.weight.div_(temperature)
    return to_onnx(nn.Sequential(network, nn.Softmax(1)), size, "scores")


def to_onnx(network: nn.Module, size: int, *outputs: str, any_size: bool = False) -> bytes:
    """The graph of a network on the CPU that takes any number of normalised crops."""
    free_sides = {2: "height", 3: "width"} if any_size else {}
    # The exporter talks of torchvision and of its own deprecations, which users cannot act on.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network.eval(),
            (torch.zeros(2, 1, size, size),),
            input_names=[cnn.INPUT],
            output_names=list(outputs),
            dynamic_shapes=({0: "faces", **free_sides},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, and so paths on the trainer's machine.
    tensors = (*graph.input, *graph.output, *graph.value_info, *graph.initializer)
    for part in (graph, *graph.node, *tensors):
        part.ClearField("metadata_props")
    return bytes(model.SerializeToString())
