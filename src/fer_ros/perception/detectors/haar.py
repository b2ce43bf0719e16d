"""OpenCV's Haar cascade (Viola and Jones) as a detector. It finds upright, frontal faces only."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from fer_ros.core.errors import InputError
from fer_ros.core.preprocessing import cut_square
from fer_ros.core.types import Box, Pixels
from fer_ros.perception.detectors.detection import Detection, others

_CASCADE = "haarcascade_frontalface_alt2.xml"
_SCALE_STEP = 1.15
# Where MTCNN puts a face's box and landmarks, in sides of the cascade's square. Models then get
# the same crop from either detector.
_BOX = np.array([0.1, -0.05, 0.8, 1.1])
_LANDMARKS = np.array([[0.31, 0.39], [0.69, 0.39], [0.5, 0.6], [0.34, 0.78], [0.66, 0.78]])
_FOLLOW_FACE, _FOLLOW_WINDOW = 48, 88  # Pixels of the patch in which a known face is sought.


class Haar:
    def __init__(self, min_face_size: int, threshold: float) -> None:
        self._min_face_size = min_face_size
        self._threshold = threshold
        self._cascade = cv2.CascadeClassifier(str(_cascade_file()))

    def scan(self, bgr: Pixels, known: Sequence[Box], thorough: bool) -> list[Detection]:
        squares = self._detect(bgr, self._min_face_size, max(bgr.shape))
        faces = [_face(*square) for square in squares if square[3] >= self._threshold]
        return others(faces, known)

    def follow(self, bgr: Pixels, faces: Sequence[Detection]) -> list[Detection]:
        return [self._near(bgr, face.box) for face in faces]

    def _near(self, bgr: Pixels, box: Box) -> Detection:
        zoom = box.height / _BOX[3] / _FOLLOW_FACE
        patch = cut_square(bgr, box.centre, zoom * _FOLLOW_WINDOW, _FOLLOW_WINDOW)
        margin = (_FOLLOW_WINDOW - _FOLLOW_FACE) / 2
        squares = self._detect(patch, round(_FOLLOW_FACE / 1.5), round(_FOLLOW_FACE * 1.5))
        x, y, side, score = squares[0] if squares else (margin, margin, _FOLLOW_FACE, 0.0)
        left, top = (middle - zoom * _FOLLOW_WINDOW / 2 for middle in box.centre)
        return _face(left + x * zoom, top + y * zoom, side * zoom, score)

    def _detect(
        self, bgr: Pixels, least: int, most: int
    ) -> list[tuple[float, float, float, float]]:
        """Squares as left, top, side and score, the best first."""
        grey = cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)
        squares, windows = self._cascade.detectMultiScale2(
            grey, _SCALE_STEP, minNeighbors=1, minSize=(least, least), maxSize=(most, most)
        )
        # The cascade gives no probability, but many windows agree on a real face: nine give 0.9.
        found = [
            (float(x), float(y), float(side), float(count / (count + 1)))
            for (x, y, side, _), count in zip(squares, windows, strict=True)
        ]
        return sorted(found, key=lambda square: (-square[3], square))


def _face(left: float, top: float, side: float, score: float) -> Detection:
    box = Box(*(_BOX * side + (left, top, 0, 0)).tolist())
    landmarks = (_LANDMARKS * side + (left, top)).tolist()
    return Detection(box, tuple((x, y) for x, y in landmarks), score)


def _cascade_file() -> Path:
    """pip's OpenCV carries the cascades, and Debian's has them in a package of their own."""
    for folder in (Path(cv2.__file__).parent / "data", Path("/usr/share/opencv4/haarcascades")):
        if (folder / _CASCADE).is_file():
            return folder / _CASCADE
    raise InputError(f"the detector haar needs OpenCV's {_CASCADE}: apt install opencv-data")
