"""From a model file to a model, through one table of methods."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fer_ros.core.errors import InputError
from fer_ros.core.files import user_path
from fer_ros.core.labels import LABELS
from fer_ros.core.model_file import ModelFile
from fer_ros.core.resources import SHIPPED_MODEL
from fer_ros.core.runtime import ProviderError, Runtime
from fer_ros.core.settings import refuse_unknown
from fer_ros.core.types import Floats, Pixels
from fer_ros.methods import cnn, kecanet, sparse, triangle, vae_svm
from fer_ros.methods.protocol import Model
from fer_ros.methods.svm import Dag, RbfSvm
from fer_ros.methods.two_stage import Classifier, Extractor, TwoStageModel

Builder = Callable[[ModelFile, Runtime], Model]


def _two_stage(extractor: type[Extractor], classifier: type[Classifier]) -> Builder:
    return lambda stored, _runtime: TwoStageModel(extractor, classifier, stored)


METHODS: dict[str, Builder] = {
    cnn.METHOD: cnn.CnnModel,
    kecanet.METHOD: _two_stage(kecanet.KecaNet, Dag),
    sparse.METHOD: _two_stage(sparse.ProjectedLbp, sparse.Dictionary),
    vae_svm.METHOD: _two_stage(vae_svm.CnnAndVae, RbfSvm),
    triangle.METHOD: _two_stage(triangle.Triangles, RbfSvm),
}


def load_model(path: str | Path | None = None, threads: int = 1, provider: str = "cpu") -> Model:
    """Load a model file, or the shipped model."""
    file = user_path(path) if path else SHIPPED_MODEL
    stored, runtime = ModelFile.load(file), Runtime(threads, provider)
    try:
        refuse_unknown([stored.method], METHODS, "method")
        return _tried_out(stored, runtime)
    except ProviderError:
        raise
    except InputError as error:
        raise InputError(f"{file} is not a usable model file: {error}") from error


def _tried_out(stored: ModelFile, runtime: Runtime) -> Model:
    size = stored.preprocessing.size
    try:
        model = METHODS[stored.method](stored, runtime)
        scores = model.predict(np.zeros((2, size, size), np.uint8))
    except ProviderError:
        raise
    except KeyError as error:
        raise InputError(f"it has no {error.args[0]}") from error
    except Exception as error:  # ONNX Runtime's errors and numpy's share no narrower base.
        raise InputError(f"it does not run: {error}") from error
    if scores.shape != (2, len(stored.labels)) or not np.allclose(scores.sum(1), 1, atol=1e-3):
        raise InputError("it does not give one probability per label")
    return model


def predict_all_labels(model: Model, crops: Pixels) -> Floats:
    """N×7 scores in the order of LABELS, with 0 for a label that the model lacks."""
    scores = np.zeros((len(crops), len(LABELS)), np.float32)
    scores[:, [LABELS.index(label) for label in model.labels]] = model.predict(crops)
    return scores
