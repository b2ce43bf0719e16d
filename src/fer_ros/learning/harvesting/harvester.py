"""From frames to the few crops of each face that are worth training on."""

import hashlib
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from fer_ros.core.clock import StreamClock
from fer_ros.core.errors import InputError
from fer_ros.core.labels import LABELS
from fer_ros.core.settings import refuse_unknown
from fer_ros.core.skipping import Skip
from fer_ros.core.types import Frame, Pixels
from fer_ros.learning.datasets.names import ClassNames
from fer_ros.learning.harvesting.peaks import near_the_peak, peaks, sharpness, similarities
from fer_ros.learning.harvesting.settings import HarvestSettings
from fer_ros.methods.loading import predict_all_labels
from fer_ros.perception.pipeline import Pipeline
from fer_ros.perception.settings import TOO_MANY_FACES, PipelineSettings
from fer_ros.perception.tracking.speech import SYLLABLE

_SEVERAL_FACES = "several faces were in view; say which is meant with --face ID"

_NEUTRAL = LABELS.index("neutral")
_STRETCH = 30.0  # Seconds. A longer track is judged in parts, which bounds the memory.
_PEAK_REACH = 0.5  # Seconds on each side of a peak that may show the same.
_REMEMBERED = 64  # Kept crops that a new one is compared with.
_SHARP_SHARE = 0.65  # Of the face's usual sharpness. An expression alone can lower it to 0.8.


@dataclass(frozen=True)
class Sighting:
    crop: Pixels
    stamp_ns: int
    track: int
    file: str  # Set for a still.
    time: float  # Seconds into the recording. It passes even where the stamps are stuck.
    speaking: bool
    unreadable: str


@dataclass(frozen=True)
class Pick:
    sighting: Sighting
    label: str


@dataclass(frozen=True)
class Harvest:
    source: str
    picks: list[Pick]
    seen: set[str]  # The name of every crop of these faces, picked or not.
    dropped: Counter[str]  # The crops that were left out, by reason.


def without_duplicates(harvests: Iterable[Harvest], similarity: float) -> Iterator[Harvest]:
    """Leave out the picks that look like a recent one, also of an earlier recording."""
    kept: deque[Pixels] = deque(maxlen=_REMEMBERED)
    for harvest in harvests:
        picks = []
        for pick in harvest.picks:
            if not any(similarities(kept, pick.sighting.crop) > similarity):
                picks.append(pick)
                kept.append(pick.sighting.crop)
        duplicates = Counter({"near-duplicate": len(harvest.picks) - len(picks)})
        yield replace(harvest, picks=picks, dropped=harvest.dropped + duplicates)


def crop_name(crop: Pixels) -> str:
    """Named by its pixels, so a second harvest of a recording neither doubles nor overwrites."""
    return f"{hashlib.sha256(crop.tobytes()).hexdigest()[:16]}.png"


@dataclass
class _Record:
    """One face over a whole recording."""

    crop_names: set[str] = field(default_factory=set)
    in_company: str = ""  # Where it was first seen beside another face, if ever.


@dataclass
class _Stretch:
    sightings: list[Sighting] = field(default_factory=list)
    calm: Pixels | None = None  # The calmest crop of the track's earlier stretches.


class Harvester:
    def __init__(self, settings: HarvestSettings, perception: PipelineSettings) -> None:
        self._settings = settings
        self._label = ClassNames().find(settings.label) or settings.label
        refuse_unknown(filter(None, [self._label]), LABELS, "label")
        # Every frame is read afresh, since a crop that was skipped could be the peak.
        self._pipeline = Pipeline(**asdict(replace(perception, refresh_period=0.0)))

    def harvest(self, frames: Iterable[Frame], name: str, skip: Skip) -> Harvest:
        """The picks from one recording."""
        faces: dict[int, _Record] = defaultdict(_Record)
        self._dropped: Counter[str] = Counter()
        picks = list(self._picks(self._sightings(frames, name, skip, faces)))
        wanted = self._wanted(faces, name, skip)
        picks = [pick for pick in picks if pick.sighting.track in wanted]
        seen = {crop for face in wanted for crop in faces[face].crop_names}
        return Harvest(name, picks, seen, self._dropped)

    def _wanted(self, faces: dict[int, _Record], name: str, skip: Skip) -> set[int]:
        settings = self._settings
        if absent := settings.face_ids - faces.keys():
            raise InputError(f"{name} has no face {min(absent)}")
        if settings.face or not (settings.label or settings.person):
            return settings.face_ids or set(faces)
        # Nothing tells which of several is meant: a stranger may be nearer, and may smile too.
        for face_id, face in faces.items():
            if face.in_company:
                skip(f"face {face_id} ({face.in_company})", _SEVERAL_FACES)
        return {face_id for face_id, face in faces.items() if not face.in_company}

    def _sightings(
        self, frames: Iterable[Frame], name: str, skip: Skip, faces: dict[int, _Record]
    ) -> Iterator[tuple[set[int], list[Sighting]]]:
        """For each frame, the ids that are still remembered, and the faces in view."""
        pipeline, clock = self._pipeline, StreamClock()
        pipeline.reset()
        earlier_ids = 0  # The pipeline counts from 1 again when the stamps jump back.
        for frame in frames:
            now, restarted = clock.tick(frame.stamp)
            if restarted or frame.file:  # Photos in a folder need not show the same people.
                pipeline.reset()
                earlier_ids = len(faces)
            in_view = pipeline.process(frame.bgr, frame.stamp)
            place = frame.file or f"{name} at {now:.1f} s"
            if pipeline.faces_left_out:
                skip(place, TOO_MANY_FACES)
            crops = {track.id: track.reading.crop for track in pipeline.tracks if track.reading}
            sightings = []
            for face in in_view:
                crop, track = crops[face.id], earlier_ids + face.id
                sightings.append(
                    Sighting(
                        crop, frame.stamp_ns, track, frame.file, now, face.speaking, face.unreadable
                    )
                )
                record = faces[track]
                record.crop_names.add(crop_name(crop))
                if len(in_view) + pipeline.faces_left_out > 1 and not record.in_company:
                    across = face.box.centre[0] / frame.bgr.shape[1]
                    record.in_company = f"{place}; {across:.0%} from the left"
            yield {earlier_ids + track.id for track in pipeline.tracks}, sightings

    def _picks(self, frames: Iterable[tuple[set[int], list[Sighting]]]) -> Iterator[Pick]:
        stretches: dict[int, _Stretch] = {}
        for remembered, sightings in frames:
            for gone in sorted(stretches.keys() - remembered):
                yield from self._pick(stretches.pop(gone))
            for sighting in sightings:
                stretch = stretches.setdefault(sighting.track, _Stretch())
                stretch.sightings.append(sighting)
                if sighting.time - stretch.sightings[0].time >= _STRETCH:
                    yield from self._pick(stretch)
        for stretch in stretches.values():
            yield from self._pick(stretch)

    def _pick(self, stretch: _Stretch) -> Iterator[Pick]:
        sightings, stretch.sightings = self._clear(self._sharp(stretch.sightings)), []
        if not sightings:
            return
        crops = [each.crop for each in sightings]
        known = crops if stretch.calm is None else [*crops, stretch.calm]
        scores = predict_all_labels(self._pipeline.model, np.stack(known))
        calmness = np.log(scores[:, _NEUTRAL].clip(1e-6))
        if self._label not in ("", "neutral"):
            calmness -= np.log(scores[:, LABELS.index(self._label)].clip(1e-6))
        stretch.calm = known[calmness.argmax()]
        for index in self._candidates(sightings, calmness[: len(crops)].tolist(), stretch.calm):
            yield Pick(sightings[index], self._label or LABELS[scores[index].argmax()])

    def _clear(self, sightings: list[Sighting]) -> list[Sighting]:
        """Speech is known only after its first syllable, so this looks back from it."""
        clear, next_speech = [], math.inf
        for each in reversed(sightings):
            if each.speaking:
                next_speech = each.time
            if each.unreadable:
                self._dropped[each.unreadable] += 1
            elif next_speech - each.time <= SYLLABLE:
                self._dropped["speaking"] += 1
            else:
                clear.append(each)
        return clear[::-1]

    def _sharp(self, sightings: list[Sighting]) -> list[Sighting]:
        if not sightings:
            return []
        detail = np.array([sharpness(each.crop) for each in sightings])
        least = max(self._settings.min_sharpness, _SHARP_SHARE * np.percentile(detail, 75))
        self._dropped["blurred"] += int((detail < least).sum())
        return [each for each, sharp in zip(sightings, detail >= least, strict=True) if sharp]

    def _candidates(
        self, sightings: list[Sighting], calmness: list[float], calm: Pixels
    ) -> list[int]:
        crops, times = (
            [each.crop for each in sightings],
            np.array([each.time for each in sightings]),
        )
        threshold = self._settings.peak_similarity
        if self._label == "neutral":  # The calm face is then the one that is wanted.
            alike = np.flatnonzero(similarities(crops, calm) >= threshold)
            return _spread(int(np.argmax(calmness)), alike.tolist()) if len(alike) else []
        found = peaks(crops, calm, threshold, np.median(np.diff(times)) if len(times) > 1 else 1)
        if self._label:  # A calm face that turns away also departs, but does not show the label.
            middle = (min(calmness) + max(calmness)) / 2
            found = [peak for peak in found if calmness[peak] <= middle] or found[:1]
        chosen = []
        for peak in found:
            first, end = times.searchsorted(times[peak] + [-_PEAK_REACH, _PEAK_REACH])
            same = near_the_peak(crops[first:end], crops[peak], calm, threshold)
            chosen += _spread(peak, (first + np.flatnonzero(same)).tolist())
        return list(dict.fromkeys(chosen))


def _spread(best: int, alike: list[int]) -> list[int]:
    """The best frame, and the first and last of its kind, which differ most."""
    return list(dict.fromkeys([best, *alike[:1], *alike[-1:]]))
