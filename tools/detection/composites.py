"""Small grey pictures of a head before other things, in any light, for the scout to learn from."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from mask_heads import draw_mask
from numpy.random import Generator
from sources import scenery, training_photos

from fer_ros.core.preprocessing import Preprocessing, cut_square
from fer_ros.core.types import Floats, Pixels
from fer_ros.learning.datasets.loading import load_dataset
from fer_ros.perception.detectors.building import make_detector
from fer_ros.perception.detectors.detection import find_faces
from fer_ros.perception.settings import PipelineSettings

Place = tuple[float, float, float]  # A face's centre and long side.

SIDE = 48
_DRAWN = 2 * SIDE  # A picture is drawn larger, and shrunk as a camera's is.
_CANVAS, _FACE = 144, 40  # A stored head's picture, and the long side of the face in its middle.


def _ellipse(side: int, across: float, down: float, softness: float) -> Floats:
    centre, axes = (side // 2,) * 2, (round(across), round(down))
    inside = cv2.ellipse(np.zeros((side, side), "f4"), centre, axes, 0, 0, 360, 1, -1)
    return cv2.GaussianBlur(inside, (0, 0), softness)


_SKIN, _HEAD = _ellipse(_CANVAS, 18, 23, 1.5), _ellipse(_CANVAS, 22, 27, 1)
_BUST = cv2.ellipse(_HEAD.copy(), (_CANVAS // 2, 135), (46, 40), 0, 0, 360, 1, -1)
_CROP = round(Preprocessing().scale * _FACE)
_CROP_EDGE = _ellipse(_CROP, 15, 16, 1.5)


@dataclass(frozen=True)
class Material:
    heads: list[tuple[Pixels, Floats]]  # Each with a map of where its photo reaches.
    frontal: list[int]  # The heads that can wear one of the crops.
    crops: Pixels
    things: list[Pixels]
    photos: list[Pixels]

    @classmethod
    def gather(cls, data: Path, random: Generator) -> "Material":
        detector = make_detector(PipelineSettings(min_face_size=24))
        heads, frontal, photos = [], [], []
        for name in ("genki", "pointing"):
            for photo in training_photos(data / name):
                if len(faces := find_faces(detector, photo)) != 1:
                    continue
                box, roll = faces[0].box, faces[0].roll if name == "genki" else 0
                place = box.centre, max(box[2:]) * _CANVAS / _FACE, _CANVAS, roll
                inside = np.pad(np.ones(np.subtract(photo.shape[:2], 2), "f4"), 1)
                reach = cut_square(inside, *place)
                masked = [draw_mask(photo, faces[0], random)] if random.random() < 0.35 else []
                if name == "genki":
                    frontal.append(len(heads))
                    photos.append(_grey(photo))
                heads += [(_grey(cut_square(each, *place)), reach) for each in (photo, *masked)]
        crops = load_dataset(data / "fer2013").for_training(0.1)[0].crops
        things = [_grey(each) for each in scenery()] + [_clutter(random) for _ in range(300)]
        return cls(heads, frontal, crops, things, photos)


def composite(material: Material, random: Generator) -> tuple[Pixels, Place]:
    """A picture, and its face's place. The side is 0 if there is none."""
    picture, face = _background(material, random), (0.0, 0.0, 0.0)
    if random.random() < 0.4:  # A head's outline alone must not pass for a face.
        stuff = cv2.resize(_background(material, random), (_CANVAS, _CANVAS))
        picture = _with_head(picture, _place(random), stuff, _head(material, random)[1], random)
    if random.random() < 0.7:
        face = _place(random)
        picture = _with_head(picture, face, *_head(material, random), random)
    if random.random() < 0.15:  # Motion.
        picture = cv2.blur(picture, (int(random.integers(2, 9)), int(random.integers(1, 4))))
    picture = cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    if random.random() < 0.15:  # Another level of the pyramid lies beside it.
        border = cv2.resize(_background(material, random), (SIDE, SIDE))
        turns = int(random.integers(4))
        np.rot90(picture, turns)[:4] = border[:4]
    gain = random.uniform(0.06, 0.3) if random.random() < 0.25 else random.uniform(0.6, 1.4)
    noise = random.standard_normal((SIDE, SIDE), "f4") * random.uniform(0, 2)
    haze = random.uniform(0, 70) * (random.random() < 0.2)
    return (gain * (picture + haze) + noise).clip(0, 255).round().astype("u1"), face


def _place(random: Generator) -> Place:
    return (*random.uniform(6, SIDE - 6, 2), 10.5 * (27 / 10.5) ** random.random())


def _with_head(
    picture: Floats, face: Place, head: Floats, reach: Floats, random: Generator
) -> Floats:
    if random.random() < 0.4:  # Darker skin, or a light behind the person.
        shaded = _SKIN if random.random() < 0.5 else _BUST
        head = head * (1 - random.uniform(0.2, 0.9) * shaded)
    if random.random() < 0.15:  # A hand, a cup or someone else.
        corner = random.integers(40, 90, 2)
        hidden = (*corner.tolist(), *random.integers(6, 22, 2).tolist())
        head = cv2.rectangle(head, hidden, random.uniform(10, 230), -1)
    shape = (reach, reach * _BUST, reach * _HEAD)[random.choice(3, p=(0.5, 0.35, 0.15))]
    move = cv2.getRotationMatrix2D((0, 0), random.normal(0, 16), 2 * face[2] / _FACE)
    move[:, 0] *= random.choice((-1, 1)) * random.uniform(0.85, 1.15)
    move[:, 2] = np.multiply(face[:2], 2) - 0.5 - move[:, :2] @ np.full(2, _CANVAS / 2 - 0.5)
    head, shape = (cv2.warpAffine(each, move, (_DRAWN, _DRAWN)) for each in (head, shape))
    return picture + shape * (head - picture)


def _head(material: Material, random: Generator) -> tuple[Floats, Floats]:
    """Half wear a face from FER2013, which has far more kinds of people and expressions."""
    if random.random() < 0.55:
        head, reach = material.heads[random.integers(len(material.heads))]
        return head.astype("f4"), reach
    head, reach = material.heads[material.frontal[random.integers(len(material.frontal))]]
    head, left = head.astype("f4"), (_CANVAS - _CROP) // 2
    crop = cv2.resize(material.crops[random.integers(len(material.crops))], (_CROP, _CROP))
    place = head[left + 2 : left + 2 + _CROP, left : left + _CROP]
    place += _CROP_EDGE * (crop * np.float32(place.mean() / (crop.mean() + 1)) - place)
    return head, reach


def _background(material: Material, random: Generator) -> Floats:
    """No face, but for one that is upside down or far too large."""
    pool = material.photos if (has_face := random.random() < 0.5) else material.things
    real = not has_face and random.random() < 0.4
    picture = pool[random.integers(6 if real else len(pool))]
    share, roll = math.exp(random.uniform(-2.6, -0.1)), random.integers(4) * math.pi / 2
    if has_face and share > 0.3:
        roll = math.pi
    centre = tuple(random.uniform((0, 0), picture.shape[::-1]))
    side = share * min(picture.shape)
    cut = cut_square(picture, centre, min(side, 2.4 * _DRAWN), _DRAWN, roll + random.normal(0, 0.1))
    return cut.astype("f4") * random.uniform(0.6, 1.5)


def _clutter(random: Generator) -> Pixels:
    """Boxes, discs, lines and letters, as a room has them."""
    picture = np.full((320, 320), random.integers(256), "u1")
    for size in np.sort(np.exp(random.uniform(1, 5, random.integers(30, 400))))[::-1]:
        x, y, shade = random.integers((320, 320, 256)).tolist()
        width, height = np.ceil(size * random.uniform(0.1, 1, 2)).astype(int).tolist()
        match random.integers(5):
            case 0:
                cv2.ellipse(picture, ((x, y), (width, height), random.uniform(0, 180)), shade, -1)
            case 1:
                cv2.line(picture, (x, y), (x + width, y - 2 * height), shade, 1 + width // 20)
            case 2:
                letters = "".join(map(chr, random.integers(48, 123, 4)))
                cv2.putText(picture, letters, (x, y), 0, height / 60 + 0.2, shade, 1 + width // 40)
            case _:
                cv2.rectangle(picture, (x, y, width, height), shade, -1)
    return cv2.GaussianBlur(picture, (0, 0), random.uniform(0.4, 1.2))


def _grey(bgr: Pixels) -> Pixels:
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
