"""Ids that stay with a face: following on every frame, and a scan spread over several."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from fer_ros.core.types import Box, Pixels
from fer_ros.perception.detection import Detection, Detector, distinct
from fer_ros.perception.settings import PipelineSettings

_REACH = 1.5  # How far a hidden face may have moved and still be itself, in face sizes.
_UNREACHABLE = 1e6


@dataclass
class Track:
    id: int
    detection: Detection
    seen_at: float
    visible: bool = True


class Tracker:
    def __init__(self, detector: Detector, settings: PipelineSettings) -> None:
        self.detector = detector
        self.settings = settings
        self.reset()

    def reset(self) -> None:
        self._last_id = 0
        self.lose_sight()

    def lose_sight(self) -> None:
        self._tracks: list[Track] = []
        self._shape: tuple[int, ...] = ()
        self._searched_at = -math.inf
        self._parts_done = 0

    def update(self, bgr: Pixels, now: float) -> list[Track]:
        """Return every face still remembered, visible or not, in the order of their ids."""
        if resized := bgr.shape != self._shape:
            self._resize(bgr.shape)
        in_view = [track for track in self._tracks if track.visible]
        self._follow(bgr, now)
        self._tracks = [
            track
            for track in self._tracks
            if track.visible or now - track.seen_at <= self.settings.forget_after
        ]
        just_lost = not all(track.visible for track in in_view)
        if parts := self._parts_due(now, resized, just_lost):
            self._scan(bgr, now, parts)
        return self._tracks

    def _parts_due(self, now: float, resized: bool, just_lost: bool) -> set[int]:
        """A scan is spread over its period, so that no frame bears the whole cost."""
        count, period = self.detector.scan_parts, self.settings.scan_period
        done, self._parts_done = self._parts_done, int(now / max(period, 1e-6) * count)
        # A face that just slipped away has often only moved fast, so look everywhere at once.
        search = just_lost and now - self._searched_at >= period
        if search:
            self._searched_at = now
        if search or resized or not period:
            return set(range(count))
        return {part % count for part in range(done, min(self._parts_done, done + count))}

    def _resize(self, shape: tuple[int, ...]) -> None:
        """Carry the faces over to a new image size."""
        for track in self._tracks:
            track.detection = track.detection.scaled(
                shape[1] / self._shape[1], shape[0] / self._shape[0]
            )
        self._shape = shape

    def _follow(self, bgr: Pixels, now: float) -> None:
        # Where two tracks land on one face, it belongs to the one that saw it last.
        tracks = sorted(self._tracks, key=lambda track: -track.seen_at)
        guesses = self.detector.follow(bgr, [track.detection.box for track in tracks])
        found = [
            (track, guess)
            for track, guess in zip(tracks, guesses, strict=True)
            if guess.score >= self._threshold_for(track)
            and _distance(track.detection.box, guess.box) < _REACH
            and guess.is_within(bgr)
        ]
        for track in tracks:
            track.visible = False
        for index in distinct([guess.box for _, guess in found])[: self.settings.max_faces]:
            track, guess = found[index]
            track.detection, track.seen_at, track.visible = guess, now, True

    def _threshold_for(self, track: Track) -> float:
        settings = self.settings
        return settings.follow_threshold if track.visible else settings.detection_threshold

    def _scan(self, bgr: Pixels, now: float, parts: set[int]) -> None:
        known = [track.detection.box for track in self._tracks if track.visible]
        found = sorted(self.detector.scan(bgr, known, parts), key=lambda each: -each.box.area)
        found = found[: self.settings.max_faces - len(known)]
        returning = self._match_hidden(found)
        for index, detection in enumerate(found):
            if track := returning.get(index):
                track.detection, track.seen_at, track.visible = detection, now, True
            else:
                self._last_id += 1
                self._tracks.append(Track(self._last_id, detection, now))

    def _match_hidden(self, found: list[Detection]) -> dict[int, Track]:
        hidden = [track for track in self._tracks if not track.visible]
        if not hidden or not found:
            return {}
        distances = np.array(
            [[_distance(track.detection.box, new.box) for track in hidden] for new in found]
        )
        distances[distances >= _REACH] = _UNREACHABLE
        return {
            int(new): hidden[old]
            for new, old in zip(*linear_sum_assignment(distances), strict=True)
            if distances[new, old] < _REACH
        }


def _distance(before: Box, after: Box) -> float:
    """How far a box has moved, in its own size, plus how far its size has changed."""
    moved = math.dist(before.centre, after.centre) / math.sqrt(before.area)
    return moved + abs(math.log(after.area / before.area)) / 2
