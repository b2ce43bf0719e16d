"""Where the faces are: following on every frame, and now and then a scan for new ones."""

import math

from fer_ros.core.types import Pixels
from fer_ros.perception.detectors.detection import Detection, Detector, distinct, new_faces
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.motion import CameraMotion
from fer_ros.perception.tracking.scanning import ScanPlan
from fer_ros.perception.tracking.track import Track

_MUCH_LARGER = 2.0  # By area. Such a newcomer takes the place of a face when there is no room.


class Tracker:
    """A face that is found after a longer gap gets a new track, which `Identities` then names."""

    def __init__(self, detector: Detector, settings: PipelineSettings) -> None:
        self.configure(detector, settings)
        self.lose_sight()

    def configure(self, detector: Detector, settings: PipelineSettings) -> None:
        self.detector = detector
        self._settings = settings
        self._plan = ScanPlan(settings)
        self.left_out = 0  # Faces that the last frame's scan found beyond `max_faces`.

    def lose_sight(self) -> None:
        self.tracks: list[Track] = []
        self._shape: tuple[int, ...] = ()

    def update(self, bgr: Pixels, now: float) -> list[Track]:
        """Return every face that is visible or briefly hidden."""
        if bgr.shape != self._shape:
            self._resize(bgr.shape)
        self._motion.see(bgr)
        in_view = [track for track in self.tracks if track.visible]
        self.tracks = [
            track
            for track in self._follow(bgr, now)
            if track.visible or (track.id and now - track.seen_at <= self._settings.forget_after)
        ]
        self.left_out = 0
        if scan := self._plan.due(bgr, now, just_lost=not all(each.visible for each in in_view)):
            self._scan(bgr, now, scan == "thorough", in_view)
        return self.tracks

    def _resize(self, shape: tuple[int, ...]) -> None:
        """Carry the faces over to a new image size."""
        for track in self.tracks:
            track.look_due_at = -math.inf
            track.detection = track.detection.scaled(
                shape[1] / self._shape[1], shape[0] / self._shape[0]
            )
        self._shape = shape
        self._plan = ScanPlan(self._settings)
        self._motion = CameraMotion()

    def _follow(self, bgr: Pixels, now: float) -> list[Track]:
        # Where two tracks land on one face, it belongs to the one that saw it last.
        tracks = sorted(self.tracks, key=lambda track: -track.seen_at)
        # Following copes with a slow camera. A fast one loses faces, or mixes them up.
        may_be_fast = tracks and self._motion.may_be_fast()
        shift = self._motion.shift() if may_be_fast else None
        period = self._settings.refresh_period
        moved = [each for each in tracks if not each.glide(bgr, now, period, shift or (0, 0))]
        found = self._find(bgr, moved)
        places = {track: found.get(track, track.detection) for track in tracks}
        for track in moved:
            if track not in found:
                del places[track]
        if len(places) < len(tracks) and not may_be_fast:
            shift = self._motion.shift()
        if shift:
            behind = [track for track in moved if track.seen_at < now]
            for track in behind:
                track.detection, track.blurred_at = track.detection.moved(*shift), now
            found = self._find(bgr, behind)
            places = {**found, **{each: places[each] for each in places if each not in found}}
        order = list(places)
        kept = distinct([place.box for place in places.values()])[: self._settings.max_faces]
        in_view = {order[index] for index in kept}
        for track in list(tracks):
            if track not in in_view:
                track.hide()
            elif track not in moved:
                continue
            elif track.visible or track.has_just_slipped(now):
                track.locate(places[track], bgr, now)
            else:
                tracks.append(Track(places[track], bgr, now))
        return tracks

    def _find(self, bgr: Pixels, tracks: list[Track]) -> dict[Track, Detection]:
        """Where each face is now, if it is near its last place."""
        settings = self._settings
        tracks = [track for track in tracks if track.detection.is_within(bgr, share=0.1)]
        guesses = self.detector.follow(bgr, [track.detection for track in tracks])
        return {
            track: guess
            for track, guess in zip(tracks, guesses, strict=True)
            if guess.score
            >= (settings.follow_threshold if track.visible else settings.detection_threshold)
            and track.detection.is_near(guess)
            and guess.is_within(bgr)
        }

    def _scan(self, bgr: Pixels, now: float, thorough: bool, before: list[Track]) -> None:
        visible = [track for track in self.tracks if track.visible]
        known = [track.detection.box for track in visible]
        hidden = [track.detection.box for track in self.tracks if not track.visible]
        found = new_faces(self.detector, bgr, known, thorough, hidden)
        room = self._settings.max_faces - len(visible)
        self.left_out = len(found[room:])
        visible.sort(key=lambda track: track.detection.box.area)
        for newcomer, smallest in zip(found[room:], visible, strict=False):
            if newcomer.box.area > _MUCH_LARGER * smallest.detection.box.area:
                self.tracks.remove(smallest)
                room += 1
        for detection in found[:room]:
            slipped = [
                track
                for track in self.tracks
                if not track.visible
                and (track in before or track.has_just_slipped(now))
                and track.detection.is_near(detection)
                and min(found, key=track.detection.distance_to) is detection
            ]
            if len(slipped) == 1:
                slipped[0].locate(detection, bgr, now)
            else:
                self.tracks.append(Track(detection, bgr, now))
