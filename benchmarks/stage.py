"""Scenes in which people come and go, built from photos and clips."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from conditions import SENSOR_NOISE

import fer_ros
from fer_ros.core.types import Frame, Intrinsics, Pixels

WIDTH, HEIGHT = 640, 480
LENS = Intrinsics(615.0, 615.0, 319.5, 239.5, "plumb_bob", ())  # About that of a D435.
_WALL_DISTANCE = 4.0  # Metres.
_NOISE = np.random.default_rng(0).normal(0, SENSOR_NOISE, (HEIGHT + 64, WIDTH, 3)).astype("i2")


class Card:
    """A photo of one person, to be placed by its face."""

    def __init__(self, photo: Pixels) -> None:
        box = fer_ros.analyze_image(photo)[0].box
        self._photo, self._centre, self._width = photo, box.centre, box.width
        self._sized: dict[float, Pixels] = {}

    def draw(self, picture: np.ndarray, at: "Placed", fill: float | None = None) -> None:
        zoom = at.width / self._width
        if at.width not in self._sized:
            shrinking = {"fx": zoom, "fy": zoom, "interpolation": cv2.INTER_AREA}
            self._sized[at.width] = cv2.resize(self._photo, None, **shrinking)
        card = self._sized[at.width]
        if fill:
            card = np.full(card.shape[:2], fill, picture.dtype)
        left, top = at.x - zoom * self._centre[0], at.y - zoom * self._centre[1]
        move = np.array([[1, 0, left], [0, 1, top]])
        cv2.warpAffine(card, move, picture.shape[1::-1], picture, borderMode=cv2.BORDER_TRANSPARENT)


class Placed(NamedTuple):
    card: Card
    x: float = 320
    y: float = 200
    width: float = 90  # Of the face, in pixels.
    metres: float = 1.0


Shot = Sequence[Placed]  # From the back to the front.


class Stage:
    def __init__(self, room: Pixels, fps: int) -> None:
        self.room, self.fps = cv2.resize(room, (WIDTH, HEIGHT)), fps

    def hold(self, seconds: float, *people: Placed) -> list[Shot]:
        return [people] * round(seconds * self.fps)

    def walk(self, seconds: float, person: Placed, start: float, end: float) -> list[Shot]:
        steps = np.linspace(start, end, round(seconds * self.fps))
        return [[person._replace(x=x)] for x in steps]

    def film(self, shots: Iterable[Shot], depth: bool = False) -> Iterator[Frame]:
        """With a camera's noise, and people who sway by a few pixels."""
        for index, shot in enumerate(shots):
            picture, seconds = self.room.copy(), index / self.fps
            metres = np.full((HEIGHT, WIDTH), _WALL_DISTANCE, "f4") if depth else None
            for person in shot:
                swayed = person._replace(
                    x=person.x + 4 * math.sin(3 * seconds), y=person.y + 3 * math.sin(2 * seconds)
                )
                person.card.draw(picture, swayed)
                if depth:
                    person.card.draw(metres, swayed, person.metres)
            yield Frame(noisy(picture, index), round(seconds * 1e9), LENS, metres)

    def pan(self, people: Shot, degrees: Sequence[float], exposure: float) -> Iterator[Pixels]:
        """Through a camera that turns to these angles, blurred over its exposure in seconds."""
        wide = np.hstack([self.room[:, ::-1], self.room, self.room[:, ::-1]])
        for person in people:
            person.card.draw(wide, person._replace(x=person.x + WIDTH))
        flat = LENS.matrix
        flat[0, 2] += WIDTH
        for index, (angle, step) in enumerate(zip(degrees, np.gradient(degrees), strict=True)):
            turn = cv2.Rodrigues(np.radians([0, angle, 0]))[0]
            back = flat @ turn @ np.linalg.inv(LENS.matrix)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            picture = cv2.warpPerspective(wide, back, (WIDTH, HEIGHT), flags=flags)
            smear = round(abs(math.radians(step)) * self.fps * exposure * LENS.fx)
            yield noisy(cv2.blur(picture, (smear + 1, 1)), index)


def noisy(picture: Pixels, index: int) -> Pixels:
    return cv2.add(picture, _NOISE[7 * index % 64 :][:HEIGHT], dtype=cv2.CV_8U)
