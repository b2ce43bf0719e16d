"""An id means one person, for one visit."""

import cv2
import numpy as np
import pytest
from scenes import scene, smile
from skimage.data import coffee

from fer_ros.perception.tracking.motion import CameraMotion
from fer_ros.testing import replay

ASTRONAUT, HOPPER, NOBODY = smile(), scene(("hopper", 320, 200)), scene()


def events(*stretches, **settings):
    frames = [picture for seconds, picture in stretches for _ in range(round(10 * seconds))]
    run = replay(frames, fps=10, **settings)
    return [(each.kind, each.face.id) for each in run.events if each.kind != "changed"]


def test_someone_who_returns_elsewhere_keeps_their_id():
    back = scene(("astronaut", 150, 260, 0.7))
    assert events((1, ASTRONAUT), (25, NOBODY), (1, back)) == [
        ("appeared", 1),
        ("left", 1),
        ("appeared", 1),
    ]


@pytest.mark.parametrize(("away", "settings"), [(31, {}), (2, {"remember_for": 0})])
def test_the_memory_of_a_look_expires(away, settings):
    assert events((1, ASTRONAUT), (away, NOBODY), (1, ASTRONAUT), **settings)[-1] == ("appeared", 2)


@pytest.mark.parametrize("gap", [0, 0.3, 1, 3])
def test_someone_else_in_the_same_place_gets_a_new_id(gap):
    seen = events((2, ASTRONAUT), (gap, NOBODY), (3, HOPPER), (gap, NOBODY), (3, ASTRONAUT))
    assert [face_id for kind, face_id in seen if kind == "appeared"] == [1, 2, 1]


def test_twins_in_view_together_have_two_ids():
    twins = scene(("astronaut", 160, 200), ("astronaut", 480, 200))
    assert events((1, smile(160)), (2, twins)) == [("appeared", 1), ("appeared", 2)]


@pytest.mark.parametrize("gain", [(0.15, 0.15, 0.15), (0.6, 0.85, 1.1), (1.4, 1.4, 1.4)])
def test_a_change_of_light_changes_no_id(gain):
    relit = (ASTRONAUT * np.array(gain)).clip(0, 255).astype(np.uint8)
    assert events((2, ASTRONAUT), (3, relit)) == [("appeared", 1)]


def test_a_lost_camera_wipes_the_memory(pipeline):
    pipeline.process(ASTRONAUT, 0)
    pipeline.process(NOBODY, 2)
    pipeline.lose_sight()
    assert [face.id for face in pipeline.process(ASTRONAUT, 4)] == [2]


def test_the_cameras_motion_is_measured_and_a_passing_thing_is_not():
    room, random = cv2.resize(coffee(), (1200, 800)), np.random.default_rng(0)
    for across, down in random.integers(-130, 130, (30, 2)):
        motion = CameraMotion()
        motion.see(room[160:640, 280:920])
        motion.see(room[160 - down : 640 - down, 280 - across : 920 - across])
        assert motion.shift() == pytest.approx((across, down), abs=6)
    motion = CameraMotion()
    for left in (100, 160):
        motion.see(
            cv2.rectangle(room[160:640, 280:920].copy(), (left, 90, 120, 300), (255,) * 3, -1)
        )
    assert motion.shift() is None
