"""Choosing the one person whom the robot attends to."""

import math
from collections.abc import Collection, Sequence
from enum import IntEnum

from fer_ros.interaction.person import TURNED_AWAY, Person
from fer_ros.interaction.settings import InteractionSettings


class _Claim(IntEnum):
    NONE = 0
    PRESENT = 1
    LOOKING_AWAY = 2  # From here on, they are engaged.
    ENGAGED = 3
    SPEAKING = 4
    RESPONSE_DUE = 5
    UNNOTICED = 6


class Attention:
    """The strongest claim wins, and among equal ones the nearest person."""

    def __init__(self) -> None:
        self.person: Person | None = None
        self._noticed: set[Person] = set()  # Who has had the attention since they engaged.
        self._unchallenged_at = self._busy_at = -math.inf
        self._leads: dict[Person, float] = {}  # How much nearer others were when it last moved.

    def keep(self, now: float) -> None:
        """Stay for a moment with someone who has just been spoken to."""
        self._busy_at = now

    def update(
        self,
        people: Sequence[Person],
        due: Collection[Person],
        now: float,
        settings: InteractionSettings,
    ) -> Person | None:
        """`due` are those who would get a response at once."""
        self._noticed = {each for each in self._noticed if each.engaged}
        claims = {each: claim for each in people if (claim := self._claim(each, each in due))}
        best = max(claims, key=lambda each: (claims[each], each.nearness), default=None)
        current, hold = self.person, settings.attention_hold
        if current and current in claims and not self._is_beaten(current, claims, settings):
            self._unchallenged_at = now
        else:
            awaited = best is not None and claims[best] >= _Claim.RESPONSE_DUE
            since = self._busy_at if awaited else self._unchallenged_at
            if current is None or now - since >= hold:
                self._move_to(best, claims, now)
        if self.person and self.person.engaged and self.person not in self._noticed:
            self._noticed.add(self.person)
            self._busy_at = now
        return self.person

    def _claim(self, person: Person, is_due: bool) -> _Claim:
        if not person.engaged:
            return _Claim.PRESENT if person.present else _Claim.NONE
        if not person.present:
            return _Claim.LOOKING_AWAY if person.obstacle == TURNED_AWAY else _Claim.NONE
        if person not in self._noticed:
            return _Claim.UNNOTICED
        if is_due:
            return _Claim.RESPONSE_DUE
        return _Claim.SPEAKING if person.face.speaking else _Claim.ENGAGED

    def _is_beaten(
        self, current: Person, claims: dict[Person, _Claim], settings: InteractionSettings
    ) -> bool:
        # Someone who was nearer all along, such as a face on a large poster, has had their turn.
        needed = (1 + settings.attention_margin) * current.nearness
        return any(
            (claim, other.nearness) > (claims[current], needed * self._leads.get(other, 1.0))
            for other, claim in claims.items()
        )

    def _move_to(self, person: Person | None, claims: dict[Person, _Claim], now: float) -> None:
        if self.person and not self.person.present:
            self._noticed.discard(self.person)  # So that it comes back with them.
        self.person, self._unchallenged_at = person, now
        if person:
            self._busy_at = now if person.engaged else -math.inf
            self._leads = {each: max(each.nearness / person.nearness, 1.0) for each in claims}
