"""Training for the `cnn` method, from a data set to a model file."""

from dataclasses import asdict
from pathlib import Path

from fer_ros.core.errors import InputError
from fer_ros.core.labels import LABELS
from fer_ros.core.model_file import ModelFile
from fer_ros.core.preprocessing import Preprocessing
from fer_ros.learning.calibration import best_temperature, prior_shift
from fer_ros.learning.dataset import Dataset
from fer_ros.learning.export import export_graph
from fer_ros.learning.settings import TrainingSettings
from fer_ros.learning.training import Trainer
from fer_ros.methods import cnn


def train_cnn(dataset: Dataset, settings: TrainingSettings, checkpoint: Path) -> ModelFile:
    """Train on the set's `train` split alone."""
    samples, validation = dataset.splits["train"].split(settings.validation_share)
    validation = validation.decided()
    if len(samples) < 2 or len(validation) == 0:
        raise InputError(
            f"too few training images: {len(samples)} to learn from and {len(validation)} to "
            f"validate on, with validation_share {settings.validation_share}"
        )
    if samples.targets.any(0).sum() < 2:
        raise InputError("the training images show only one expression; two are the least")
    print(f"{dataset.name}: {len(samples)} images to learn from, {len(validation)} to validate on")

    preprocessing = Preprocessing()
    trainer = Trainer(samples, preprocessing, settings)
    trainer.fit(validation, checkpoint)
    shift = prior_shift(samples.targets, settings.balance)
    logits = trainer.logits(validation.crops).numpy() + shift
    temperature = best_temperature(logits, validation.labels)
    return ModelFile(
        method=cnn.METHOD,
        labels=LABELS,
        preprocessing=preprocessing,
        training={
            "data": dataset.name,
            "images": len(samples),
            "data_sha256": samples.digest(),
            "parameters": sum(each.numel() for each in trainer.network.parameters()),
            "settings": asdict(settings),
        },
        parts={
            cnn.GRAPH_PART: export_graph(trainer.network, preprocessing.size, shift, temperature)
        },
    )
