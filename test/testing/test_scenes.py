"""The scenes of the visits benchmark, on a few of its people."""

from dataclasses import dataclass
from itertools import islice

import pytest
import visits
from people import People
from stage import Placed

from fer_ros.testing import replay


@dataclass(frozen=True)
class Few(People):
    def sitters(self):
        return islice(super().sitters(), 12)

    def webcams(self):
        return super().webcams()[::2]


@pytest.mark.parametrize(
    "part",
    [visits.returning, visits.newcomers, visits.panning, visits.greeting, visits.desks],
    ids=lambda part: part.__name__,
)
def test_a_scene(data, part):
    for name, marks in part(Few(data)).items():
        # Ids across a gap are a matter of likelihood. Everything else must always hold.
        share = 0.7 if name.startswith("webcam, ") else 0.9 if name.startswith("London, ") else 1
        assert sum(marks) >= share * len(marks), name


def test_one_mistake_does_not_give_a_stream_of_look_alikes_one_id(data):
    stage, cards = visits.stage_of(People(data), 5), visits.cards(People(data, tuning=True))
    stays = [stage.hold(1.2, Placed(each["happy"], width=55)) + stage.hold(1.8) for each in cards]
    assert len(visits.ids(replay(stage.film(shot for stay in stays * 3 for shot in stay)))) >= 57


def test_faces_that_look_far_up_or_down_get_no_response(data):
    (marks,) = visits.looking_away(People(data)).values()
    assert all(marks)


@pytest.mark.parametrize(("emotion", "negative"), [("DIS", True), ("FEA", True), ("NEU", False)])
def test_the_actor_gets_the_negative_response_when_he_should(data, emotion, negative):
    responses = visits.acted(People(data), emotion).responses
    assert any(each.rule == "polarity: negative" for each in responses) == negative


def test_the_resting_face_comes_back_with_its_person(data):
    people = Few(data)
    stage, read = visits.stage_of(people), {0: 0, 30: 0}
    for cards in visits.cards(people):
        shots = stage.hold(3, Placed(cards["neutral"])) + stage.hold(2)
        for seconds in read:
            run = replay(
                stage.film(shots + stage.hold(1, Placed(cards["happy"]))), remember_for=seconds
            )
            read[seconds] += run.frames[-1].faces[0].label == "happy"
    assert read[30] > read[0]
