"""From a data set to a model file, for the four methods beside `cnn`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from fer_ros.core.model_file import ModelFile
from fer_ros.learning.classic.fitting import Fitted, Task
from fer_ros.learning.classic.kecanet import fit_kecanet
from fer_ros.learning.classic.settings import VaeSvmSettings
from fer_ros.learning.classic.sparse import fit_sparse
from fer_ros.learning.classic.triangle import fit_triangle
from fer_ros.learning.datasets.samples import Dataset
from fer_ros.learning.embedding import load_cnn
from fer_ros.learning.settings import TrainingSettings
from fer_ros.methods import kecanet, sparse, triangle, vae_svm

_WITHOUT_NETWORKS: dict[str, Callable[[Task, Any], Fitted]] = {
    kecanet.METHOD: fit_kecanet,
    sparse.METHOD: fit_sparse,
    triangle.METHOD: fit_triangle,
}


def train_shallow(
    method: str, dataset: Dataset, settings: Any, seed: int, threads: int = 1
) -> ModelFile:
    """Train one of the methods that need no torch, with its own kind of settings."""
    task = Task.of(dataset, seed)
    with threadpool_limits(threads):
        return _WITHOUT_NETWORKS[method](task, settings).model_file(method, task, settings)


def train_vae_svm(
    dataset: Dataset,
    settings: VaeSvmSettings,
    training: TrainingSettings,
    checkpoint: Path | None,
    start: str | None,
) -> ModelFile:
    """The CNN is the model file `start`, the shipped one if that is empty, or new if it is None."""
    import torch

    from fer_ros.learning.classic.vae_svm import fit_vae_svm
    from fer_ros.learning.cnn import train_cnn

    task = Task.of(dataset, training.seed)
    torch.set_num_threads(training.threads)
    if start is None:
        dataset = Dataset.of(dataset.name, task.samples)
        network = train_cnn(dataset, training, checkpoint)
    else:
        network = load_cnn(start)[0]
    share = network.training.get("settings", {}).get("validation_share", training.validation_share)
    learnt, _ = dataset.for_training(share)
    on_these = network.training.get("data_sha256") == learnt.digest()
    fitted = fit_vae_svm(task, settings, network, learnt if on_these else None)
    stored = fitted.model_file(vae_svm.METHOD, task, settings)
    return replace(stored, preprocessing=network.preprocessing)
