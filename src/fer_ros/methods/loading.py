"""From a model file to a model, through one table of methods."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from fer_ros.core.errors import InputError
from fer_ros.core.files import user_path
from fer_ros.core.labels import LABELS
from fer_ros.core.model_file import ModelFile
from fer_ros.core.resources import SHIPPED_MODEL
from fer_ros.core.settings import refuse_unknown
from fer_ros.core.types import Floats, Pixels
from fer_ros.methods import cnn
from fer_ros.methods.protocol import Model

METHODS: dict[str, Callable[[ModelFile, int], Model]] = {cnn.METHOD: cnn.CnnModel}


def load_model(path: str | Path | None = None, threads: int = 1) -> Model:
    """Load a model file, or the shipped model."""
    file = user_path(path) if path else SHIPPED_MODEL
    stored = ModelFile.load(file)
    try:
        refuse_unknown([stored.method], METHODS, "method")
        return METHODS[stored.method](stored, threads)
    except InputError as error:
        raise InputError(f"{file} is not a usable model file: {error}") from error


def predict_all_labels(model: Model, crops: Pixels) -> Floats:
    """N×7 scores in the order of LABELS, with 0 for a label that the model lacks."""
    scores = np.zeros((len(crops), len(LABELS)), np.float32)
    scores[:, [LABELS.index(label) for label in model.labels]] = model.predict(crops)
    return scores
