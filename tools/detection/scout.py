"""Train the network that proposes faces: `scout.py DATA OUTPUT [STEPS]`."""

import sys
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import torch
from composites import SIDE, Material, composite
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from fer_ros.learning.training.export import to_onnx
from fer_ros.learning.training.networks.compact import separable_block
from fer_ros.learning.training.networks.face_network import convolution
from fer_ros.perception.detectors.scout import SMALLEST, STRIDE, as_input

_BATCH, _SAVE_EVERY = 128, 2000
_CELLS = (torch.arange(SIDE // STRIDE) + 0.5) * STRIDE


class _ZeroSum(nn.Module):
    """On logarithms, such kernels do not see the brightness."""

    def forward(self, kernels: Tensor) -> Tensor:
        return kernels - kernels.mean((1, 2, 3), keepdim=True)


def network() -> nn.Module:
    """For each cell: a face's logit, its centre's offset in sides, and its side's logarithm."""
    first = nn.Conv2d(1, 16, 4, 2, 1, bias=False, padding_mode="replicate")
    parametrize.register_parametrization(first, "weight", _ZeroSum())
    return nn.Sequential(
        *(first, nn.BatchNorm2d(16), nn.ReLU6()),
        *(nn.Conv2d(16, 32, 2, 2, bias=False), nn.BatchNorm2d(32), nn.ReLU()),
        *(separable_block(32, 32) for _ in range(2)),
        *(convolution(32, 32, 5, groups=32), convolution(32, 32, 1), nn.ReLU()),
        nn.Conv2d(32, 4, 1),
    )


def loss_of(output: Tensor, faces: Tensor) -> Tensor:
    x, y, side = faces.T[..., None, None]
    across, down = torch.broadcast_tensors(x - _CELLS, y - _CELLS[:, None])
    away, logits = torch.maximum(across.abs(), down.abs()), output[:, 0]
    on_face, nearby = (away < 0.16 * side.clamp(min=14)) & (side > 0), away < 0.4 * side
    # One cell suffices to find a face, and only the worst of the others teach anything.
    best = logits.masked_fill(~on_face, -30).flatten(1).max(1).values[faces[:, 2] > 0]
    missed = functional.softplus(-best).mean() + 0.3 * functional.softplus(-logits[on_face]).mean()
    false = functional.softplus(logits[~nearby].topk(3 * len(faces)).values).mean()
    side = side.clamp(min=1).expand_as(across)
    places = torch.stack([across / side, down / side, (side / SMALLEST).log()], -1)
    misplaced = functional.l1_loss(output[:, 1:].movedim(1, -1)[nearby], places[nearby])
    return missed + 3 * false + 5 * misplaced


def save(trained: nn.Module, output: Path) -> None:
    plain = network()
    plain.load_state_dict(trained.state_dict())
    parametrize.remove_parametrizations(plain[0], "weight")
    output.write_bytes(to_onnx(plain, SIDE, "cells", any_size=True))


def main(data: Path, output: Path, steps: int) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    material, scout = Material.gather(data, random), network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(scout.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, steps, pct_start=0.1)
    recent, losses = deque(maxlen=200 * _BATCH), deque(maxlen=200)
    for step in range(1, steps + 1):
        # Drawing costs more than learning, so each picture serves a few times.
        recent.extend(composite(material, random) for _ in range(_BATCH // 3))
        batch = (recent[at] for at in random.integers(len(recent), size=_BATCH))
        pictures, faces = map(np.array, zip(*batch, strict=True))
        inputs = torch.from_numpy(as_input(pictures.reshape(-1, SIDE))).view(-1, 1, SIDE, SIDE)
        loss = loss_of(scout(inputs), torch.tensor(faces, dtype=torch.float32))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % _SAVE_EVERY == 0 or step in (200, steps):
            print(f"step {step}: loss {np.mean(losses):.3f}", flush=True)
            save(scout, output)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if sys.argv[3:] else 40_000)
