"""Which id a face gets: that of someone who was just here and looked the same, or a new one."""

import math

from fer_ros.core.types import Pixels
from fer_ros.perception.reading import is_facing, why_unreadable
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.appearance import Appearance, Look
from fer_ros.perception.tracking.track import Track

# Limits of `Appearance.unlikeness`.
_SAME = 0.162  # For someone who has been away.
_SAME_IN_DOUBT = 0.21  # For a face that has jumped, or was taken for someone without a clear view.
_STILL_SAME = 0.29  # For a face that was out of sight for no time.
_SAME_IN_POOR_VIEW = 0.36  # For a turned or covered face where one was just lost.
_DOUBT = 0.09  # So little above its limit, the next frames may fall below it.
# All in seconds.
_CONTINUITY = 0.35  # The time constant with which a gap turns a looser limit into _SAME.
_LONGEST_WAIT = 0.4  # For which a doubtful face is held back.
# Of clear view, in which a new face may yet turn out to be a known one. It ends before a greeting.
_SECOND_THOUGHTS = 0.55
_MISMATCH = 0.3  # Of clear view, after which a face that looks different is someone else.
_CROSSING = 0.5  # The least that it takes to get to another part of the picture unseen.
_QUICK_LOOKS, _USUAL_LOOKS, _RARE_LOOKS = 0.095, 0.395, 0.795  # From one look to the next.

_MOST_REMEMBERED = 128


class Identities:
    def __init__(self) -> None:
        self._last_id = 0
        self._departed: list[Track] = []

    def forget_everyone(self) -> None:
        self._departed = []

    def remember(self, tracks: list[Track]) -> None:
        """Take over tracks that have ended, in case their people come back."""
        for track in tracks:
            track.hide()
        self._departed += [track for track in tracks if track.id]

    def assign(
        self, tracks: list[Track], bgr: Pixels, now: float, settings: PipelineSettings
    ) -> list[Track]:
        """Return the tracks in the order of their ids. One that is still in doubt has id 0."""
        recent = [each for each in self._departed if now - each.seen_at <= settings.remember_for]
        self._departed = recent[-_MOST_REMEMBERED:]
        tracks = list(tracks)
        for track in [each for each in tracks if each.visible]:
            if track.jumped_at == now:
                track.limit = _SAME_IN_DOUBT + (
                    track.appearance.allowance if track.appearance else 0
                )
            if track.visible and track.located_at == now >= _next_look(track, now):
                self._look_at(track, tracks, bgr, now)
        for track in tracks:
            track.look_due_at = _next_look(track, now)
        return sorted(tracks, key=lambda track: track.id)

    def _look_at(self, track: Track, tracks: list[Track], bgr: Pixels, now: float) -> None:
        look, whole = _look_of(track, bgr), _is_whole(track, bgr)
        clear = whole and _is_clear(track, now)
        seconds = min(now - track.looked_at, _QUICK_LOOKS) * clear
        track.looked_at, first_impression = now, not track.clear_for
        if _is_new(track):
            if impostor := _impostor(track, look, tracks, bgr):
                tracks.append(impostor.split(bgr, now))
            track.clear_for += seconds
            if self._recognise(track, tracks, look, bgr, now):
                return
        if not track.id:
            self._last_id += 1
            track.id = self._last_id
        if track.appearance is None or (first_impression and whole and not track.limit):
            track.appearance = Appearance(look)
        elif first_impression or not track.limit or track.appearance.unlikeness(look) < track.limit:
            track.unlike_for, track.matched_at = 0.0, now
            track.limit = None if clear else track.limit
            if whole and not track.limit:
                track.appearance.add(look)
        else:
            track.unlike_for += seconds
            if track.unlike_for >= _MISMATCH:
                tracks.append(track.split(bgr, now))

    def _recognise(
        self, track: Track, tracks: list[Track], look: Look, bgr: Pixels, now: float
    ) -> bool:
        """Hand the track over to its earlier self, or hold it back. False if it is someone new."""
        poor = _is_whole(track, bgr) and not _is_clear(track, now)
        excesses = {
            earlier: earlier.appearance.unlikeness(look) - _limit(earlier, track, poor)
            for earlier in (*tracks, *self._departed)
            if earlier.appearance and not earlier.visible and earlier.seen_at < track.first_seen_at
        }
        if not excesses:
            return False
        earlier = min(excesses, key=excesses.__getitem__)
        if excesses[earlier] >= 0:
            doubtful = _is_entering(track, bgr) or excesses[earlier] < _DOUBT
            early = not track.id and now - track.first_seen_at < _LONGEST_WAIT
            return doubtful and early and any(_could_be(each, track) for each in excesses)
        # The benefit of the doubt lasts until the first clear view.
        earlier.limit = max(_limit(earlier, track, poor=False), _SAME_IN_DOUBT) if poor else None
        earlier.continue_as(track)
        tracks.remove(track)
        if earlier in self._departed:
            last_stay, earlier.appearance = earlier.appearance, Appearance(look)
            if last_stay:
                earlier.appearance.follow(last_stay)
            self._departed.remove(earlier)
            tracks.append(earlier)
        return True


def _is_new(track: Track) -> bool:
    return track.clear_for < _SECOND_THOUGHTS


def _next_look(track: Track, now: float) -> float:
    unsure = track.unlike_for or track.limit or now - track.first_seen_at < 1
    quick = unsure or (_is_new(track) and _is_clear(track, now))
    usual = _RARE_LOOKS if track.appearance and track.appearance.is_full else _USUAL_LOOKS
    return track.looked_at + (_QUICK_LOOKS if quick else usual) if track.id else now


def _is_whole(track: Track, bgr: Pixels) -> bool:
    return track.detection.is_within(bgr, share=0.97)


def _is_entering(track: Track, bgr: Pixels) -> bool:
    """At the picture's side, a part of the hair and a shoulder are still missing."""
    box = track.detection.box
    beside = min(box.x, bgr.shape[1] - box.x - box.width)
    return beside < 0.6 * box.width or not _is_whole(track, bgr)


def _is_clear(track: Track, now: float) -> bool:
    if not (reading := track.reading) or track.blurred_at == now:
        return False
    return is_facing(reading.pose) and not why_unreadable(reading, reading.pose)


def _look_of(track: Track, bgr: Pixels) -> Look:
    assert track.reading is not None
    return Look.of(bgr, track.detection, track.reading.pose)


def _impostor(new: Track, look: Look, tracks: list[Track], bgr: Pixels) -> Track | None:
    """A track that has slid over to a passer-by, and whose own person this look is."""
    for track in tracks:
        if not (track.visible and track.appearance and track.matched_at < new.first_seen_at):
            continue
        unlikeness = track.appearance.unlikeness(look)
        worse = max(2 * unlikeness, 0.75 * _SAME)
        if unlikeness < _SAME and track.appearance.unlikeness(_look_of(track, bgr)) > worse:
            return track
    return None


def _could_be(earlier: Track, track: Track) -> bool:
    had_time = track.first_seen_at - earlier.seen_at > _CROSSING
    return had_time or earlier.may_have_moved_to(track.detection)


def _limit(earlier: Track, track: Track, poor: bool) -> float:
    if track.id or not earlier.may_have_moved_to(track.detection):
        return _SAME
    gap = track.first_seen_at - earlier.seen_at
    loosest, fading = (_SAME_IN_POOR_VIEW, 3 * _CONTINUITY) if poor else (_STILL_SAME, _CONTINUITY)
    return _SAME + (loosest - _SAME) * math.exp(-gap / fading)
