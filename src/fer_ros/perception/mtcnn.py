"""The MTCNN cascade, and following a known face with its last stage alone."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from fer_ros.core.preprocessing import cut_square
from fer_ros.core.runtime import open_session
from fer_ros.core.types import Box, Floats, Pixels
from fer_ros.perception import mtcnn_graphs
from fer_ros.perception.detection import Detection, distinct, overlaps

_WINDOW, _STRIDE = 12, 2  # P-Net's view and step, in pixels of a pyramid level.
_PYRAMID_STEP = 0.709  # Halves the area.
_PROPOSAL_THRESHOLD = 0.6
_REFINEMENT_THRESHOLD = 0.7
_MAX_PROPOSALS = 2000  # Bounds the time that a picture full of texture can take.


# Per part of a scan: its pyramid levels, and which of how many strips of them. Each level has half
# the area of the one before, so the parts cost about the same.
_PARTS = (
    *((range(1), strip, 4) for strip in range(4)),
    *((range(1, 2), strip, 2) for strip in range(2)),
    (range(2, 3), 0, 1),
    (range(3, 64), 0, 1),
)


class _Pyramid:
    """A picture at ever smaller scales, each made when it is first needed."""

    def __init__(self, bgr: Pixels, first_scale: float) -> None:
        self._halves: list[NDArray[Any]] = [bgr]
        self._first_scale = first_scale
        self._levels: dict[int, NDArray[Any]] = {}

    def levels(self, numbers: range) -> Iterator[Pixels]:
        height, width = self._halves[0].shape[:2]
        for number in numbers:
            scale = self._first_scale * _PYRAMID_STEP**number
            if min(height, width) * scale < _WINDOW:
                return
            if number not in self._levels:
                # Area averaging is fast only by a whole factor; linear is sound up to two.
                nearest = self._halved(int(-math.log2(scale)))
                self._levels[number] = cv2.resize(
                    nearest, (round(width * scale), round(height * scale))
                )
            yield self._levels[number]

    def _halved(self, times: int) -> NDArray[Any]:
        while len(self._halves) <= times:
            half = cv2.resize(self._halves[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            self._halves.append(half)
        return self._halves[times]


class Mtcnn:
    """Boxes in here are N×4 arrays of x, y, width, height."""

    scan_parts = len(_PARTS)

    def __init__(self, min_face_size: int, threshold: float, threads: int) -> None:
        self._min_face_size = min_face_size
        self._threshold = threshold
        self._proposal = open_session(mtcnn_graphs.proposal_graph(), threads)
        self._refinement = open_session(mtcnn_graphs.refinement_graph(), threads)
        self._output = open_session(mtcnn_graphs.output_graph(), threads)

    def scan(self, bgr: Pixels, known: Sequence[Box], parts: Collection[int]) -> list[Detection]:
        boxes = self._propose(bgr, parts)
        boxes = self._refine(bgr, boxes[~_repeats(boxes, known)])
        faces = [face for face in self._locate(bgr, boxes) if face.score >= self._threshold]
        faces.sort(key=lambda face: -face.score)
        # A second look from the face's own box settles it where following would hold it.
        faces = self.follow(bgr, [faces[i].box for i in distinct([face.box for face in faces])])
        faces = [face for face in faces if face.score >= self._threshold and face.is_within(bgr)]
        kept = distinct([*known, *(face.box for face in faces)])
        return [faces[index - len(known)] for index in kept if index >= len(known)]

    def follow(self, bgr: Pixels, boxes: Sequence[Box]) -> list[Detection]:
        return self._locate(bgr, np.array(boxes, np.float32))

    def _propose(self, bgr: Pixels, parts: Collection[int]) -> Floats:
        all_boxes, all_scores = [np.empty((0, 4), np.float32)], [np.empty(0, np.float32)]
        pyramid = _Pyramid(bgr, _WINDOW / self._min_face_size)
        for part in sorted(parts):
            levels, strip, strips = _PARTS[part]
            for level in pyramid.levels(levels):
                boxes, scores = self._propose_in_strip(level, strip, strips)
                zoom = bgr.shape[1] / level.shape[1], bgr.shape[0] / level.shape[0]
                all_boxes.append(boxes * np.array(zoom * 2, np.float32))
                all_scores.append(scores)
        boxes = np.concatenate(all_boxes)
        return boxes[_suppress(boxes, np.concatenate(all_scores), 0.7)]

    def _propose_in_strip(self, level: Pixels, strip: int, strips: int) -> tuple[Floats, Floats]:
        positions = (level.shape[1] - _WINDOW) // _STRIDE + 1
        first, end = (positions * edge // strips for edge in (strip, strip + 1))
        if first == end:
            return np.empty((0, 4), np.float32), np.empty(0, np.float32)
        pixels = level[:, first * _STRIDE : (end - 1) * _STRIDE + _WINDOW]
        offsets, probabilities = _run(self._proposal, [pixels])
        rows, columns = np.nonzero(probabilities[0, 1] >= _PROPOSAL_THRESHOLD)
        windows = np.full((len(rows), 4), _WINDOW, np.float32)
        windows[:, 0], windows[:, 1] = (first + columns) * _STRIDE, rows * _STRIDE
        scores = probabilities[0, 1, rows, columns]
        best = _suppress(windows, scores, 0.5)
        return _moved(windows, offsets[0][:, rows, columns].T)[best], scores[best]

    def _refine(self, bgr: Pixels, boxes: Floats) -> Floats:
        if len(boxes) == 0:
            return boxes
        squares = _squared(boxes)
        offsets, probabilities = _run(self._refinement, _patches(bgr, squares, 24))
        likely = probabilities[:, 1] >= _REFINEMENT_THRESHOLD
        boxes = _moved(squares, offsets)[likely]
        return boxes[_suppress(boxes, probabilities[likely, 1], 0.6)]

    def _locate(self, bgr: Pixels, boxes: Floats) -> list[Detection]:
        if len(boxes) == 0:
            return []
        squares = _squared(boxes)
        offsets, points, probabilities = _run(self._output, _patches(bgr, squares, 48))
        unit_points = points.reshape(-1, 2, 5).transpose(0, 2, 1)
        landmarks = squares[:, None, :2] + unit_points * squares[:, None, 2:]
        return [
            Detection(Box(*box), marks, score)
            for box, marks, score in zip(
                _moved(squares, offsets).tolist(),
                landmarks,
                probabilities[:, 1].tolist(),
                strict=True,
            )
        ]


def _run(session: Any, images: Sequence[Pixels]) -> list[Floats]:
    blob = cv2.dnn.blobFromImages(images, 1 / 128, mean=(127.5,) * 3, swapRB=True)
    outputs: list[Floats] = session.run(None, {mtcnn_graphs.INPUT: blob})
    return outputs


def _patches(bgr: Pixels, squares: Floats, size: int) -> list[Pixels]:
    return [
        cut_square(bgr, (x + side / 2, y + side / 2), side, size)
        for x, y, side, _ in squares.tolist()
    ]


def _squared(boxes: Floats) -> Floats:
    sides = boxes[:, 2:].max(1, keepdims=True)
    return np.hstack([boxes[:, :2] + (boxes[:, 2:] - sides) / 2, sides, sides])


def _moved(boxes: Floats, offsets: Floats) -> Floats:
    """Apply offsets of the left, top, right and bottom edges, in box sides."""
    corners = boxes[:, :2] + offsets[:, :2] * boxes[:, 2:]
    sizes = boxes[:, 2:] * (1 + offsets[:, 2:] - offsets[:, :2])
    return np.hstack([corners, sizes.clip(1)])


def _suppress(boxes: Floats, scores: Floats, most_overlap: float) -> NDArray[np.intp]:
    kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, most_overlap, top_k=_MAX_PROPOSALS)
    return np.array(kept, np.intp).ravel()


def _repeats(boxes: Floats, known: Sequence[Box]) -> NDArray[np.bool_]:
    """Which proposals lie on a known face, and so are not worth the later stages."""
    return np.asarray((overlaps(boxes, known) > 0.7).any(1))
