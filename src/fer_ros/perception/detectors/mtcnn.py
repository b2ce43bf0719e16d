"""The MTCNN cascade, and following a known face with its last stage alone."""

import math
from collections.abc import Sequence

import numpy as np
from onnxruntime import InferenceSession

from fer_ros.core.runtime import Runtime
from fer_ros.core.types import Box, Floats, Pixels
from fer_ros.perception.detectors import mtcnn_graphs
from fer_ros.perception.detectors.detection import (
    Detection,
    Window,
    others,
    overlaps,
    settled,
    suppress,
)
from fer_ros.perception.detectors.lighting import lit_locally, lit_window
from fer_ros.perception.detectors.masks import MaskHead
from fer_ros.perception.detectors.pyramid import Pyramid
from fer_ros.perception.detectors.scout import Scout

_WINDOW, _STRIDE = 12, 2  # P-Net's view and step, in pixels of a pyramid level.
_HEIGHT_OVER_WIDTH = 1.2  # Of a face. The window fits its height.
_PYRAMID_STEP = 0.709  # Halves the area.
_BATCH_PIXELS = 2 * 48 * 48  # Keeps a batch in the cache, and the memory that it leaves small.
_THOROUGH_LOGIT, _QUICK_LOGIT = -2.0, 0.0  # The scout's. A stream gets another try soon.
_PROPOSAL_LOGIT = math.log(0.6 / 0.4)
_REFINEMENT_LOGIT = math.log(0.7 / 0.3)
_LARGEST_LEVEL = 500 * 300  # Pixels. Faces that only a larger level shows are left to the scout.


class Mtcnn:
    """Boxes in here are N×4 arrays of x, y, width, height."""

    def __init__(self, min_face_size: int, threshold: float, runtime: Runtime) -> None:
        self._smallest = min_face_size * _HEIGHT_OVER_WIDTH
        self._threshold = threshold
        self._scout = Scout(runtime)
        self._proposal = runtime.open(mtcnn_graphs.proposal_graph())
        self._refinement = runtime.open(mtcnn_graphs.refinement_graph())
        self._output = runtime.open(mtcnn_graphs.output_graph())
        self._refinement_masks, self._output_masks = MaskHead("rnet"), MaskHead("onet")

    def scan(self, bgr: Pixels, known: Sequence[Box], thorough: bool) -> list[Detection]:
        pyramid = Pyramid(bgr)
        least_logit = _THOROUGH_LOGIT if thorough else _QUICK_LOGIT
        proposals = [self._scout.propose(bgr, self._smallest, least_logit)]
        if thorough:
            proposals.append(self._propose(pyramid))
        boxes = np.concatenate([self._refine(pyramid, each, known) for each in proposals])
        faces = self._locate(bgr, [Window.around(Box(*box)) for box in boxes.tolist()])
        likely = [face for face in faces if face.score >= self._threshold]
        faces = settled(self, bgr, likely, self._threshold)
        return others(sorted(faces, key=lambda face: -face.score), known)

    def follow(self, bgr: Pixels, faces: Sequence[Detection]) -> list[Detection]:
        return self._locate(bgr, [Window.around(face.box, face.roll) for face in faces])

    def _propose(self, pyramid: Pyramid) -> Floats:
        found, scale = [np.empty((0, 5), np.float32)], _WINDOW / self._smallest
        while min(pyramid.width, pyramid.height) * scale >= _WINDOW:
            if pyramid.width * pyramid.height * scale**2 <= _LARGEST_LEVEL:
                found.append(self._propose_at(pyramid, scale))
            scale *= _PYRAMID_STEP
        rows = np.concatenate(found)
        return np.asarray(rows[suppress(rows[:, :4], rows[:, 4], 0.7), :4])

    def _propose_at(self, pyramid: Pyramid, scale: float) -> Floats:
        """Rows of a box and its logit, from one level."""
        level = pyramid.scaled(scale)
        even = level[: len(level) // _STRIDE * _STRIDE, : level.shape[1] // _STRIDE * _STRIDE]
        (output,) = _run(self._proposal, lit_locally(even, _WINDOW)[None])
        down, across = np.nonzero(output[0] >= _PROPOSAL_LOGIT)
        windows = np.full((len(down), 4), _WINDOW, np.float32)
        windows[:, 0], windows[:, 1] = across * _STRIDE, down * _STRIDE
        hits = output[:, down, across].T
        best = suppress(windows, hits[:, 0], 0.5)
        zoom = np.array([pyramid.width / level.shape[1], pyramid.height / level.shape[0]] * 2, "f4")
        return np.column_stack([_moved(windows[best], hits[best, 1:]) * zoom, hits[best, 0]])

    def _refine(self, pyramid: Pyramid, boxes: Floats, known: Sequence[Box]) -> Floats:
        if len(boxes) and known:  # Those on a known face are not worth the later stages.
            boxes = boxes[overlaps(boxes, known).max(1) <= 0.7]
        if len(boxes) == 0:
            return boxes
        squares = _squared(boxes)
        patches = [lit_window(pyramid.patch(x, y, side, 24)) for x, y, side, _ in squares.tolist()]
        output = self._refinement_masks.better_of(_run(self._refinement, np.array(patches)))
        likely = output[:, 0] >= _REFINEMENT_LOGIT
        boxes = _moved(squares[likely], output[likely, 1:])
        return boxes[suppress(boxes, output[likely, 0], 0.6)]

    def _locate(self, bgr: Pixels, windows: Sequence[Window]) -> list[Detection]:
        if not windows:
            return []
        patches = np.array([lit_window(window.cut(bgr, 48)) for window in windows])
        output = self._output_masks.better_of(_run(self._output, patches))
        faces = []
        for window, row in zip(windows, output.tolist(), strict=True):
            logit, left, top, right, bottom = row[:5]
            box = Box(left, top, 1 + right - left, 1 + bottom - top)
            landmarks = list(zip(row[5:10], row[10:], strict=True))
            faces.append(window.place(box, landmarks, (1 + math.tanh(logit / 2)) / 2))
        return faces


def _run(session: InferenceSession, images: Pixels) -> Floats:
    step = max(_BATCH_PIXELS // math.prod(images.shape[1:3]), 1)
    batches = (np.ascontiguousarray(images[at : at + step]) for at in range(0, len(images), step))
    return np.concatenate([session.run(None, {mtcnn_graphs.INPUT: each})[0] for each in batches])


def _squared(boxes: Floats) -> Floats:
    sides = boxes[:, 2:].max(1, keepdims=True)
    return np.concatenate([boxes[:, :2] + (boxes[:, 2:] - sides) / 2, sides, sides], 1)


def _moved(boxes: Floats, offsets: Floats) -> Floats:
    """Apply offsets of the left, top, right and bottom edges, in box sides."""
    corners = boxes[:, :2] + offsets[:, :2] * boxes[:, 2:]
    sizes = boxes[:, 2:] * (1 + offsets[:, 2:] - offsets[:, :2])
    return np.concatenate([corners, np.maximum(sizes, 1)], 1)
