"""Joining a CNN's features and a β-VAE's, and the SVM on top."""

from dataclasses import replace

import numpy as np
import onnx

from fer_ros.core.model_file import ModelFile
from fer_ros.learning.classic.fitting import Fitted, Task, features_of
from fer_ros.learning.classic.settings import VaeSvmSettings
from fer_ros.learning.classic.svm import search_rbf_svm
from fer_ros.learning.classic.vae import train_encoder
from fer_ros.learning.datasets.samples import Samples
from fer_ros.learning.export import to_onnx
from fer_ros.methods import cnn
from fer_ros.methods.vae_svm import CnnAndVae

_CNN_FEATURES_PER_LATENT = 5
_FEWEST_UNSEEN = 10


def fit_vae_svm(
    task: Task, settings: VaeSvmSettings, network: ModelFile, learnt: Samples | None
) -> Fitted:
    """`learnt` are the task's images that the `cnn` model `network` was trained on, if any."""
    crops, extractor = task.samples.crops, CnnAndVae(_without_last_layer(network), b"")
    if settings.vae:
        latents = extractor.features(crops[:1]).shape[1] // _CNN_FEATURES_PER_LATENT
        encoder = train_encoder(crops, latents, settings, task.seed)
        extractor = replace(extractor, encoder=to_onnx(encoder, crops.shape[1], "means"))
    if learnt is not None:
        # Faces that the CNN has learnt look easier than they are, so judge by the others.
        unseen = ~task.samples.copies_of(learnt)
        if unseen.sum() >= _FEWEST_UNSEEN and len(np.unique(task.labels[~unseen])) > 1:
            task = replace(task, folds=[unseen])
    svm, held_out, chosen = search_rbf_svm(features_of(crops, extractor.features), task)
    return Fitted(extractor, svm, held_out, {**chosen, "cnn": network.training})


def _without_last_layer(network: ModelFile) -> bytes:
    model = onnx.load_from_string(network.parts[cnn.GRAPH_PART])
    features = onnx.helper.make_empty_tensor_value_info(model.graph.node[-2].input[0])
    del model.graph.node[-2:], model.graph.output[:]
    model.graph.output.append(features)
    return bytes(model.SerializeToString())
