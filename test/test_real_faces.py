"""The published figures hold on real data."""

from real_faces import london, smile_delays, steadiness

import fer_ros
from fer_ros.learning.evaluating.scores import score


def test_fer_plus(fer_plus):
    samples = fer_plus.splits["test"].decided()
    scores = score(fer_ros.load_model().predict(samples.crops), samples.labels)
    assert scores.count == 3372
    assert scores.right / scores.count >= 0.825
    assert scores.mean_recall >= 0.67


def test_london_through_the_whole_pipeline(data):
    right = london(data)
    marks = right["neutral"] + right["happy"]
    assert sum(marks) / len(marks) >= 0.82


def test_a_signing_person_is_held_and_their_label_is_steady(data):
    clips = sorted((data / "clips/one_person").iterdir())
    smoothed, raw = steadiness(clips), steadiness(clips, smoothing=0)
    assert smoothed.frames_with_a_face / smoothed.frames >= 0.97
    assert smoothed.most_ids_in_a_clip == 1
    assert smoothed.label_changes <= raw.label_changes / 3


def test_the_label_follows_a_cut_to_a_smile(data):
    delays = smile_delays(data)
    assert len(delays) >= 15
    assert max(delays) <= 0.4
