"""The settings of training, apart from torch so that `--help` works without it."""

from dataclasses import dataclass

from fer_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class TrainingSettings(Settings):
    epochs: int = setting(70, "Passes over the training images.", (1, 10_000))
    batch_size: int = setting(64, "Images per step.", (2, 4096))
    learning_rate: float = setting(0.004, "AdamW's peak learning rate.", (1e-6, 1.0))
    weight_decay: float = setting(0.05, "AdamW's weight decay.", (0.0, 1.0))
    validation_share: float = setting(
        0.05, "Share of the training images held out to calibrate the scores.", (0.01, 0.5)
    )
    balance: float = setting(
        0.3, "Favours rare classes: 0 keeps the data's class priors, 1 removes them.", (0.0, 1.0)
    )
    seed: int = setting(0, "Seeds the weights, the order and the augmentation.", (0, 2**31 - 1))
    threads: int = setting(1, "CPU threads.", (1, 256))


# The defaults that differ when a trained model is the start.
FINE_TUNING = {
    "epochs": 15,
    "batch_size": 16,
    "learning_rate": 0.0002,
    "weight_decay": 0.0,
    "balance": 0.0,
}
