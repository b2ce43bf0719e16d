"""A replay test of your own rule table. It needs no ROS: `pytest examples`."""

from pathlib import Path

import pytest

from fer_ros.testing import replay

RULES = Path(__file__).with_name("responses.yaml")
# Put your own bag or video here. In the built-in scene someone smiles, steps out and comes back.
# After 4.5 s, another person comes, with a neutral face.
RECORDING = "demo"


@pytest.fixture(scope="module")
def run():
    return replay(RECORDING, rules=RULES)


def test_a_smile_is_welcomed_within_a_second(run):
    run.assert_answered(within=1.0, speech="Welcome!")


def test_the_welcome_is_not_repeated(run):
    run.assert_silent(start=1.0)


def test_the_robot_looks_at_the_next_person(run):
    run.assert_answered(within=2.5, after=4.5, gesture="look_at_person", face_id=2)
