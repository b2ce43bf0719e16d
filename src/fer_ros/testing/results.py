"""The results of a replay, and checks on them."""

import math
from dataclasses import dataclass, field, fields
from typing import NamedTuple

from fer_ros.core.errors import InputError
from fer_ros.core.settings import refuse_unknown
from fer_ros.core.types import Event, Face
from fer_ros.interaction.policy import Status
from fer_ros.interaction.response import Response


class FrameResult(NamedTuple):
    """One message on `expression`."""

    stamp: float
    faces: list[Face]


class AttentionResult(NamedTuple):
    """One message on `expression/attention`."""

    stamp: float
    face_id: int
    people: list[Status]


@dataclass(frozen=True, kw_only=True)
class StampedEvent(Event):
    """One message on `expression/events` or `expression/visits`."""

    stamp: float


@dataclass(repr=False)
class Run:
    """What the nodes would publish. Stamps are the recording's own, in seconds.

    The checks and the timeline count seconds from the first frame instead.
    """

    frames: list[FrameResult] = field(default_factory=list)
    events: list[StampedEvent] = field(default_factory=list)
    responses: list[Response] = field(default_factory=list)
    visits: list[StampedEvent] = field(default_factory=list)
    attention: list[AttentionResult] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Run of {len(self.frames)} frames with {len(self.responses)} responses>"

    def time_of(self, stamp: float) -> float:
        """The seconds from the first frame to a stamp."""
        return round(stamp - self.frames[0].stamp, 6)  # A float holds a date no more exactly.

    def assert_answered(self, within: float, after: float = 0.0, **expected: object) -> Response:
        """Check that the robot responded in time, and return the first such response.

        Args:
            within: The most seconds that it may take.
            after: The time from which those seconds count.
            **expected: Fields that the response must have, such as `speech="Hello"`.

        Raises:
            AssertionError: If there is no such response. Its text holds the timeline.
        """
        __tracebackhide__ = True  # pytest then shows the caller's line.
        refuse_unknown(expected, [each.name for each in fields(Response)], "field")
        for response in self._between(after, after + within):
            if all(getattr(response, name) == value for name, value in expected.items()):
                return response
        kind = "".join(f", with {name}={value!r}" for name, value in expected.items())
        raise self._failure(f"no response from {after:g} s to {after + within:g} s{kind}")

    def assert_silent(self, start: float = 0.0, end: float = math.inf) -> None:
        """Check that the robot said nothing between two times. A light or a gesture is allowed.

        Raises:
            AssertionError: If a response has speech. Its text holds the timeline.
        """
        __tracebackhide__ = True
        for response in self._between(start, end):
            if response.speech:
                raise self._failure(f"the robot spoke at {self.time_of(response.stamp):.2f} s")

    def timeline(self) -> str:
        """The events and responses as text, one on each line."""
        lines = [(each.stamp, each.describe()) for each in self.events + self.visits]
        lines += [(each.stamp, each.describe()) for each in self.responses]
        lines.append((self.frames[-1].stamp, "the recording ends"))
        lines.sort(key=lambda line: line[0])
        return "\n".join(f"{self.time_of(stamp):6.2f} s  {text}" for stamp, text in lines)

    def _between(self, start: float, end: float) -> list[Response]:
        length = max(self.time_of(frame.stamp) for frame in self.frames)
        if not start <= min(end, length):  # Such a check could never fail, or never pass.
            raise InputError(f"{start:g} s to {end:g} s is not in this recording of {length:g} s")
        return [each for each in self.responses if start <= self.time_of(each.stamp) <= end]

    def _failure(self, problem: str) -> AssertionError:
        return AssertionError(f"{problem}\n{self.timeline()}")
