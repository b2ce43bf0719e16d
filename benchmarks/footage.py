"""Real video with a chosen number of faces, at a chosen size."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

import fer_ros
from fer_ros.core.types import Pixels
from fer_ros.sources.video import Video

FPS = 30
Clip = list[Pixels]


def one_person(data: Path) -> list[Clip]:
    files = sorted((data / "clips/one_person").iterdir())
    return [[frame.bgr for frame in Video(file).frames()] for file in files]


def at_a_desk(data: Path, length: int) -> Clip:
    """Four people on whom no threshold was tuned, who turn, lean and smile, one after another."""
    files = [data / f"clips/webcam/{person}-1.avi" for person in ("05", "06", "08", "09")]
    frames = [each.bgr for file in files for each in islice(Video(file).frames(), length // 4)]
    return [cv2.resize(frame, (640, 480), interpolation=cv2.INTER_CUBIC) for frame in frames]


def no_face(data: Path, length: int) -> Clip:
    """Someone walks in with their back to the camera."""
    frames = Video(data / "clips/scenes/one-by-one-person-detection.mp4").frames()
    return [cv2.resize(each.bgr[:, 96:672], (640, 480)) for each in islice(frames, 40, 40 + length)]


def crowd(clips: list[Clip], across: int, length: int) -> Clip:
    """A grid of across×across clips, each cut around its face and played back and forth."""
    width, height = 640 // across, 480 // across
    tiles = []
    for index in range(across**2):
        clip = clips[index % len(clips)]
        x, y = fer_ros.analyze_image(clip[len(clip) // 2])[0].box.centre
        left, top = max(round(x - width / 2), 0), max(round(y - height / 2), 0)
        played = (clip + clip[::-1]) * length
        tiles.append([each[top : top + height, left : left + width] for each in played[:length]])
    return [
        cv2.vconcat([cv2.hconcat(now[row * across : (row + 1) * across]) for row in range(across)])
        for now in zip(*tiles, strict=True)
    ]


def panning(clip: Clip) -> Clip:
    """As from a robot that sways, by up to 6 px a frame, so that no region stays the same."""
    moves = (
        np.array([[1, 0, 60 * np.sin(index / 10)], [0, 1, 20 - 20 * np.cos(index / 10)]])
        for index in range(len(clip))
    )
    return [
        cv2.warpAffine(frame, move, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        for frame, move in zip(clip, moves, strict=True)
    ]


def resized(clip: Clip, size: tuple[int, int]) -> Iterator[Pixels]:
    """Widened to the size's shape by repeating the edges, and enlarged."""
    margin = (round(480 * size[0] / size[1]) - 640) // 2
    for frame in clip:
        wide = cv2.copyMakeBorder(frame, 0, 0, margin, margin, cv2.BORDER_REPLICATE)
        yield cv2.resize(wide, size)
