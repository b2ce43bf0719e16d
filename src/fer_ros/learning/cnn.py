"""Training for the `cnn` method, from a data set to a model file."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from fer_ros.core.errors import InputError
from fer_ros.core.labels import LABELS
from fer_ros.core.model_file import ModelFile
from fer_ros.core.preprocessing import Preprocessing
from fer_ros.core.types import Floats
from fer_ros.learning.calibration import best_temperature, prior_shift
from fer_ros.learning.datasets.samples import Dataset, Samples
from fer_ros.learning.embedding import load_cnn
from fer_ros.learning.export import export_graph
from fer_ros.learning.fine_tuning import FineTuner
from fer_ros.learning.graph_network import GraphNetwork
from fer_ros.learning.networks.classifier import Classifier
from fer_ros.learning.settings import TrainingSettings
from fer_ros.learning.training import Trainer
from fer_ros.methods import cnn

_ENOUGH_TO_CALIBRATE = 100


def train_cnn(dataset: Dataset, settings: TrainingSettings, checkpoint: Path | None) -> ModelFile:
    """Train a new network. The set's test splits take no part."""
    samples, validation = _divide(dataset, settings)
    if samples.targets.any(0).sum() < 2:
        raise InputError("the training images show only one expression; a new network needs two")
    preprocessing = Preprocessing()
    trainer = Trainer(samples, preprocessing, settings)
    trainer.fit(validation, checkpoint)
    assert isinstance(trainer.network, Classifier)
    calibration = _calibrate(trainer, samples, validation, settings)
    return ModelFile(
        method=cnn.METHOD,
        labels=LABELS,
        preprocessing=preprocessing,
        training=_record(dataset, samples, trainer, settings),
        parts={cnn.GRAPH_PART: export_graph(trainer.network, preprocessing.size, *calibration)},
    )


def fine_tune_cnn(
    dataset: Dataset, settings: TrainingSettings, checkpoint: Path | None, start: str
) -> ModelFile:
    """Train the model file `start`, or the shipped model if that is empty, further."""
    stored, graph = load_cnn(start)
    samples, validation = _divide(dataset, settings)
    trainer = FineTuner(samples, stored.preprocessing, settings, graph)
    trainer.fit(validation, checkpoint)
    assert isinstance(trainer.network, GraphNetwork)
    calibration = _calibrate(trainer, samples, validation, settings)
    return replace(
        stored,
        training={**_record(dataset, samples, trainer, settings), "start": stored.training},
        parts={cnn.GRAPH_PART: trainer.network.to_graph(*calibration)},
    )


def _divide(dataset: Dataset, settings: TrainingSettings) -> tuple[Samples, Samples]:
    samples, validation = dataset.for_training(settings.validation_share)
    if len(samples) < 2:
        raise InputError(
            f"too few training images: {len(samples)} to learn from and {len(validation)} to "
            f"validate on, with validation_share {settings.validation_share}"
        )
    print(f"{dataset.name}: {len(samples)} images to learn from, {len(validation)} to validate on")
    return samples, validation


def _calibrate(
    trainer: Trainer, samples: Samples, validation: Samples, settings: TrainingSettings
) -> tuple[Floats, float]:
    shift = prior_shift(samples.targets, settings.balance)
    # A few images, or a single class, would only ask for the sharpest scores allowed.
    if len(validation) < _ENOUGH_TO_CALIBRATE or len(set(validation.labels)) < 2:
        return shift, 1.0
    return shift, best_temperature(trainer.logits(validation.crops) + shift, validation.labels)


def _record(
    dataset: Dataset, samples: Samples, trainer: Trainer, settings: TrainingSettings
) -> dict[str, Any]:
    return {
        "data": dataset.name,
        "images": len(samples),
        "data_sha256": samples.digest(),
        "parameters": sum(each.numel() for each in trainer.network.parameters()),
        "settings": asdict(settings),
    }
