"""The work that a stream is spared costs it no face and no change of expression."""

import cv2
import numpy as np
import pytest
from scenes import FPS, scene, smile

import fer_ros
from fer_ros.perception.settings import PipelineSettings
from fer_ros.perception.tracking.scanning import ScanPlan


def noisy(picture, random):
    return cv2.add(picture, random.integers(-3, 4, picture.shape, np.int16), dtype=cv2.CV_8U)


def test_a_still_room_is_scanned_only_now_and_then():
    plan, random = ScanPlan(PipelineSettings()), np.random.default_rng(0)
    scans = [plan.due(noisy(smile(), random), index / FPS, False) for index in range(61)]
    assert scans == ["thorough", *[None] * 59, "quick"]


def test_a_change_is_scanned_in_the_next_period_and_a_loss_at_once():
    plan, changed = ScanPlan(PipelineSettings()), scene()
    changed[200:280, 400:440] = 30
    plan.due(scene(), 0, False)
    assert [plan.due(changed, now, False) for now in (0.1, 0.25, 0.5)] == [None, "quick", None]
    assert [plan.due(changed, now, True) for now in (0.55, 0.6)] == ["quick", None]


def test_a_newcomer_is_found_within_300_ms_in_any_place_light_and_size(pipeline):
    random = np.random.default_rng(0)
    for _ in range(40):
        x, y, zoom = random.uniform([70, 80, 0.45], [570, 400, 1.4])
        light, start = random.uniform(0.2, 1), random.uniform(1, 3)
        empty, arrived = (
            cv2.convertScaleAbs(each, alpha=light)
            for each in (scene(), scene(("astronaut", x, y, zoom)))
        )
        pipeline.reset()
        pipeline.process(empty, 0)
        pipeline.process(empty, start)
        found = [pipeline.process(arrived, start + index / FPS) for index in range(1, 9)]
        assert len(found[-1]) == 1, (x, y, zoom, light)


class Counting:
    def __init__(self, model):
        self.labels, self.preprocessing = model.labels, model.preprocessing
        self._model, self.crops = model, 0

    def predict(self, crops):
        self.crops += len(crops)
        return self._model.predict(crops)


@pytest.mark.parametrize(
    ("speed", "refresh_period", "reads"), [(0, 0.15, 6), (0, 0, 30), (6, 0.15, 30)]
)
def test_a_face_is_read_again_when_it_moves_or_is_due(speed, refresh_period, reads):
    model, random = Counting(fer_ros.load_model()), np.random.default_rng(0)
    pipeline = fer_ros.Pipeline(model, refresh_period=refresh_period)
    for index in range(30):
        (face,) = pipeline.process(noisy(smile(200 + speed * index), random), index / FPS)
        assert face.label == "happy"
    assert model.crops == reads


def test_a_face_that_goes_or_changes_shows_it_in_the_next_frame():
    pipeline = fer_ros.Pipeline(smoothing=0, refresh_period=10)
    pictures = [smile(), scene(("hopper", 320, 200)), scene()]
    (first,), (second,), gone = (pipeline.process(each, n / FPS) for n, each in enumerate(pictures))
    assert (first.label, second.label, gone) == ("happy", "neutral", [])


def test_a_face_that_jumps_aside_is_found_at_once(pipeline):
    pipeline.process(smile(250), 0)
    assert [face.id for face in pipeline.process(smile(350), 0.001)] == [1]
