"""The files that `fer-ros analyze` writes. Each appears whole or not at all."""

import csv
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import cv2
import numpy as np

from fer_ros.core.errors import InputError
from fer_ros.core.files import inert_path, replacing
from fer_ros.core.labels import LABELS
from fer_ros.core.types import Box, Face, Pixels

RecordWriter = Callable[[str, int, float, list[Face]], None]

_PLAIN_FIELDS = ("detection_score", "label", "confidence", "polarity", "valence")
_POSITION = ("right", "down", "forward")
_COLUMNS = ("source", "frame", "stamp", "id", *Box._fields, *_PLAIN_FIELDS, *LABELS, *_POSITION)
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
_PICTURES = (".png", ".jpg", ".jpeg")


@contextmanager
def record_writer(path: Path | None) -> Iterator[RecordWriter]:
    if path is None:
        yield partial(_write_json, sys.stdout)
        return
    suffix = path.suffix.lower()
    if suffix not in (".jsonl", ".csv"):
        raise InputError(f"cannot write {path}: the output must end in .jsonl or .csv")
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        if suffix == ".jsonl":
            yield partial(_write_json, file)
        else:
            table = csv.DictWriter(file, _COLUMNS, extrasaction="ignore")
            table.writeheader()
            yield partial(_write_rows, table)


def _record(face: Face) -> dict[str, Any]:
    return {
        "id": face.id,
        "box": [round(side, 1) for side in face.box],
        "landmarks": [[round(x, 1), round(y, 1)] for x, y in face.landmarks],
        "detection_score": round(face.detection_score, 4),
        "label": face.label,
        "confidence": round(face.confidence, 4),
        "scores": {
            label: round(score, 4) for label, score in zip(LABELS, face.scores, strict=True)
        },
        "polarity": face.polarity,
        "valence": round(face.valence, 4),
        "position": face.position and [round(metres, 3) for metres in face.position],
    }


def _write_json(file: TextIO, source: str, frame: int, stamp: float, faces: list[Face]) -> None:
    records = [_record(face) for face in faces]
    print(
        json.dumps({"source": source, "frame": frame, "stamp": stamp, "faces": records}), file=file
    )


def _write_rows(
    table: "csv.DictWriter[str]", source: str, frame: int, stamp: float, faces: list[Face]
) -> None:
    place = {"source": inert_path(source), "frame": frame, "stamp": stamp}
    if not faces:
        table.writerow(place)
    for record in map(_record, faces):
        box = dict(zip(Box._fields, record["box"], strict=True))
        position = dict(zip(_POSITION, record["position"] or (), strict=False))
        table.writerow({**place, **record, **box, **position, **record["scores"]})


@contextmanager
def annotation_writer(
    path: Path, fps: float, frame_count: int | None
) -> Iterator[Callable[[Pixels], None]]:
    suffix = path.suffix.lower()
    if suffix in _PICTURES and frame_count == 1:
        with replacing(path) as scratch:
            yield lambda bgr: cv2.imencode(suffix, bgr)[1].tofile(scratch)
        return
    if suffix not in _CODECS:
        raise InputError(
            f"cannot write {path}: a video must end in {', '.join(_CODECS)}, "
            f"and {', '.join(_PICTURES)} serve a single image"
        )
    with replacing(path) as scratch:
        video = _VideoWriter(scratch, _CODECS[suffix], fps)
        try:
            yield video.write
        finally:
            video.close()


class _VideoWriter:
    """Takes its size from the first frame, and fits later frames into it."""

    def __init__(self, path: Path, codec: str, fps: float) -> None:
        self._path, self._codec = path, codec
        self._fps = round(min(max(fps, 0.1), 1000), 2)  # MPEG-4 refuses a finer time base.
        self._writer: cv2.VideoWriter | None = None

    def write(self, bgr: Pixels) -> None:
        if self._writer is None:
            # The codecs want even sides, and cannot take very small ones.
            self._size = tuple(max(side + side % 2, 16) for side in (bgr.shape[1], bgr.shape[0]))
            codec = cv2.VideoWriter.fourcc(*self._codec)
            self._writer = cv2.VideoWriter(str(self._path), codec, self._fps, self._size)
            if not self._writer.isOpened():
                raise InputError(f"OpenCV cannot write {self._path.name} at size {self._size}")
        width, height = self._size
        if bgr.shape[:2] != (height, width):
            zoom = min(width / bgr.shape[1], height / bgr.shape[0])
            fit = np.array([[zoom, 0, 0], [0, zoom, 0]])
            self._writer.write(cv2.warpAffine(bgr, fit, self._size))
        else:
            self._writer.write(bgr)

    def close(self) -> None:
        if self._writer:
            self._writer.release()
