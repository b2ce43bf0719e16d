"""DINOv2, fine-tuned as a teacher of expression and head pose. The robot never runs it."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange
from transformers import Dinov2Model

from examples import Examples
from fer_ros.core.labels import LABELS
from fer_ros.core.preprocessing import Preprocessing
from fer_ros.core.types import Floats, Pixels
from fer_ros.learning.training.augmentation import augment_one

_SIZE = 84  # Six patches across.
# Per set: its examples in a batch, and the weights of its expression and pose losses.
_SETS = {"fer": (27, 1.0, 0.3), "genki": (2, 0.7, 0.3), "pointing": (3, 0.15, 3.0)}
_RATE, _HEAD_RATE, _LAYER_DECAY = 7e-5, 1e-3, 0.85


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.backbone = Dinov2Model.from_pretrained("facebook/dinov2-small")
        self.head = nn.Linear(2 * self.backbone.config.hidden_size, len(LABELS) + 2)
        nn.init.zeros_(self.head.weight)

    def forward(self, crops: Pixels) -> list[Tensor]:
        """The logits, and the yaw and pitch."""
        grey = torch.from_numpy(Preprocessing().normalise(crops))
        large = functional.interpolate(grey, _SIZE, mode="bicubic").expand(-1, 3, -1, -1)
        with torch.autocast("cpu", torch.bfloat16):
            tokens = self.backbone(large).last_hidden_state.float()
        logits, pose = self.head(torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)).split(
            len(LABELS), 1
        )
        return [logits, pose / 4]

    @torch.no_grad()
    def answers(self, crops: Pixels) -> tuple[Floats, Floats]:
        """The scores and the poses."""
        batches = [self.eval()(crops[at : at + 64]) for at in range(0, len(crops), 64)]
        logits, pose = map(torch.cat, zip(*batches, strict=True))
        return logits.softmax(1).numpy(), pose.numpy()


def train_teacher(sets: dict[str, Examples], steps: int) -> Teacher:
    teacher, random = Teacher().train(), np.random.default_rng(0)
    backbone = teacher.backbone
    backbone.embeddings.requires_grad_(False)
    groups = [{"params": teacher.head.parameters(), "lr": _HEAD_RATE}] + [
        {"params": layer.parameters(), "lr": _RATE * _LAYER_DECAY**depth}
        for depth, layer in enumerate([backbone.layernorm, *reversed(backbone.encoder.layer)])
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(step / 80, (1 + math.cos(math.pi * step / steps)) / 2)
    )
    orders = {name: random.permutation(len(each.crops)) for name, each in sets.items()}
    for step in trange(steps, desc="teacher", mininterval=60):
        rows = []
        for name, (count, *weights) in _SETS.items():
            for index in orders[name].take(range(step * count, (step + 1) * count), mode="wrap"):
                crop, mirrored = augment_one(sets[name].crops[index], random, cover=0)
                pose = sets[name].pose[index] * [-1 if mirrored else 1, 1]
                rows.append((crop, sets[name].targets[index], pose, weights))
        crops, *columns = map(np.array, zip(*rows, strict=True))
        targets, wanted, shares = (torch.tensor(each, dtype=torch.float32) for each in columns)
        logits, pose = teacher(crops)
        errors = functional.smooth_l1_loss(pose, wanted.nan_to_num(), reduction="none", beta=0.04)
        losses = shares[:, 0] * functional.cross_entropy(logits, targets, reduction="none")
        losses += shares[:, 1] * 2 * (errors * wanted.isfinite()).sum(1)
        optimiser.zero_grad()
        losses.mean().backward()
        nn.utils.clip_grad_norm_(teacher.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return teacher
