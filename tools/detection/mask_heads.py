"""Train the heads that let MTCNN find masked faces: `mask_heads.py DATA OUTPUT`.

Faces are the training rows of GENKI and Pointing, with masks drawn on. Everything else comes from
their surroundings and from scikit-image's sample pictures.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from sources import scenery, training_photos
from torch import nn
from torch.nn import functional

from fer_ros.core.runtime import Runtime
from fer_ros.core.types import Floats, Pixels
from fer_ros.perception.detectors import mtcnn_graphs
from fer_ros.perception.detectors.building import make_detector
from fer_ros.perception.detectors.detection import Detection, Window, find_faces
from fer_ros.perception.detectors.lighting import lit_window
from fer_ros.perception.settings import PipelineSettings

# Each network's graph, input size and number of outputs.
NETWORKS = {
    "rnet": (mtcnn_graphs.refinement_graph, 24, 5),
    "onet": (mtcnn_graphs.output_graph, 48, 15),
}
# O-Net has the last word, so its head must be surer than its training makes it.
CAUTION = {"rnet": 0.0, "onet": 1.5}
EPOCHS, HIDDEN = 25, 48

Example = tuple[Pixels, Floats | None]  # A window, and for a masked face what O-Net should say.


def draw_mask(photo: Pixels, face: Detection, random: Generator) -> Pixels:
    left, right, nose, *mouth = np.array(face.landmarks)
    eyes, across = (left + right) / 2, (right - left) / np.linalg.norm(right - left)
    down = np.array([-across[1], across[0]])
    middle = face.box.centre + down * ((eyes - face.box.centre) @ down)
    half, reach = face.box.width * random.uniform(0.4, 0.53), (np.mean(mouth, 0) - eyes) @ down
    top, sag, chin = reach * random.uniform((0.12, 0, 1.45), (0.5, 0.25, 1.8))
    jaw = half * random.uniform(0.65, 0.95), chin * random.uniform(0.75, 0.9)
    outline = [(-half, top + sag), ((nose - middle) @ across, top), (half, top + sag)]
    outline += [jaw, (0, chin), (-jaw[0], jaw[1])]
    corners = np.array([middle + x * across + y * down for x, y in outline]).round().astype("i4")
    inside = cv2.fillPoly(np.zeros(photo.shape, "f4"), [corners], (1, 1, 1))
    inside = cv2.GaussianBlur(inside, (0, 0), random.uniform(0.3, 1.5))
    usual = np.array([(230, 195, 160), (235, 235, 235), (35, 35, 35), random.uniform(20, 240, 3)])
    cloth = usual[random.integers(4)] + random.normal(0, 12, 3)
    folds = cv2.resize(random.normal(0, 1, (random.integers(3, 40), 5)), photo.shape[1::-1])
    cloth = cloth * (1 + random.uniform(0, 0.12) * random.integers(2) * folds[..., None])
    skin = photo * random.choice([1, random.uniform(0.25, 1)])  # Dark skin under a bright mask.
    return (inside * cloth + (1 - inside) * skin).clip(0, 255).astype("u1")


def near(photo: Pixels, face: Detection, random: Generator) -> tuple[Pixels, Floats]:
    """A window roughly on the face, and the box and landmarks in the window's own sides."""
    side = max(face.box[2:]) * np.exp(random.normal(-0.06, 0.16))
    centre = face.box.centre + side * random.normal((0, -0.04), 0.09)
    window = Window(tuple(centre), side, face.roll * random.integers(2) + random.normal(0, 0.08))
    points = np.array([complex(*point) for point in (face.box.centre, *face.landmarks)])
    points = (points - complex(*centre)) / (side * np.exp(1j * window.roll)) + 0.5 + 0.5j
    x, y, width, height = points[0].real, points[0].imag, *np.divide(face.box[2:], side)
    offsets = x - width / 2, y - height / 2, x + width / 2 - 1, y + height / 2 - 1
    return window.cut(photo, 48), np.r_[offsets, points[1:].real, points[1:].imag]


def elsewhere(photo: Pixels, face: Detection | None, random: Generator) -> Iterator[Example]:
    side = min(photo.shape[:2]) * random.uniform(0.08, 0.6)
    centre = random.uniform((0, 0), photo.shape[1::-1])
    if not face or np.hypot(*(centre - face.box.centre)) > 0.45 * max(side, face.box.height):
        yield Window(tuple(centre), side, random.normal(0, 0.2)).cut(photo, 48), None


def examples(data: Path, random: Generator) -> Iterator[Example]:
    detector = make_detector(PipelineSettings(detection_threshold=0.99))
    things = scenery()
    nearly_frontal = training_photos(
        data / "pointing", lambda row: abs(int(row["yaw"])) + abs(int(row["pitch"])) <= 45
    )
    for photos in (training_photos(data / "genki"), nearly_frontal):
        for photo in photos:
            if len(faces := find_faces(detector, photo)) != 1:
                continue
            (face,) = faces
            yield near(photo, face, random)[0], None
            for masked in (draw_mask(photo, face, random) for _ in range(2)):
                for _ in range(4):
                    yield near(masked, face, random)
                    yield from elsewhere(masked, face, random)
            # A mask's shape alone must not pass for a face.
            other = np.rot90(things[random.integers(len(things))], random.integers(4))
            other = cv2.resize(other, photo.shape[1::-1])
            for faceless in (draw_mask(other, face, random), photo[::-1].copy()):
                for _ in range(2):
                    yield near(faceless, face, random)[0], None
                    yield from elsewhere(other, None, random)


def fitted(hidden: Floats, places: Floats) -> list[Floats]:
    """The two layers' weights and biases. `places` is NaN where there is no masked face."""
    scale = hidden.std()
    inputs, places = torch.tensor(hidden / scale), torch.tensor(places, dtype=torch.float32)
    is_face, mean = places[:, 0].isfinite(), places.nanmean(0)
    first, second = nn.Linear(hidden.shape[1], HIDDEN), nn.Linear(HIDDEN, 1 + places.shape[1])
    head = nn.Sequential(first, nn.ReLU(), second)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05)
    batches = [each for _ in range(EPOCHS) for each in torch.randperm(len(inputs)).split(256)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.005, len(batches))
    for batch in batches:
        output, faces = head(inputs[batch]), is_face[batch]
        loss = functional.binary_cross_entropy_with_logits(output[:, 0], faces.float())
        loss += 5 * functional.l1_loss(output[faces, 1:], places[batch][faces] - mean)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    bias = second.bias + functional.pad(mean, (1, 0))
    return [
        each.detach().numpy()
        for each in (first.weight.T / scale, first.bias, second.weight.T, bias)
    ]


def main(data: Path, output: Path) -> None:
    torch.manual_seed(0)
    windows, targets = zip(*examples(data, np.random.default_rng(0)), strict=True)
    places = np.array([np.full(14, np.nan) if each is None else each for each in targets])
    arrays = {}
    for name, (graph, size, outputs) in NETWORKS.items():
        session = Runtime().open(graph())
        patches = (cv2.resize(each, (size, size), interpolation=cv2.INTER_AREA) for each in windows)
        rows = [session.run(None, {mtcnn_graphs.INPUT: lit_window(p)[None]})[0] for p in patches]
        layers = fitted(np.concatenate(rows)[:, outputs:], places[:, : outputs - 1])
        layers[-1][0] -= CAUTION[name]
        arrays |= {f"{name}{index}": each.astype("f2") for index, each in enumerate(layers)}
    np.savez(output, **arrays)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
