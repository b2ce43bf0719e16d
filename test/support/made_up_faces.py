"""Faces as perception would report them, to play to the policy."""

import pytest
from scipy.spatial.transform import Rotation

from fer_ros import Box, Face
from fer_ros.interaction.policy import Policy
from fer_ros.interaction.rules import Rule, load_rules
from fer_ros.interaction.settings import InteractionSettings
from fer_ros.perception.settings import PipelineSettings

# A sentence for each polarity, and no rule for an event.
TALKATIVE = [
    Rule(each, polarities=(each,), sentences=(each,), cooldown=10 if each == "neutral" else None)
    for each in ("positive", "negative", "neutral")
]


def landmarks(turn=0.0, tilt=0.0):
    """Those of a head of usual proportions, in millimetres."""
    head = [(-31, 0, 0), (31, 0, 0), (0, 38, 31), (-25, 68, 0), (25, 68, 0)]
    seen = Rotation.from_euler("yz", [turn, tilt], degrees=True).apply(head)
    return tuple((x, y) for x, y, _ in seen.tolist())


def face(label, id=1, size=100, confidence=0.9, turn=0.0):
    polarity = PipelineSettings().polarity(label)
    valence = {"positive": 0.9, "negative": -0.9}.get(polarity, 0.0)
    box = Box(0.0, 0.0, float(size), float(size))
    return Face(id, box, landmarks(turn), 1.0, label, confidence, (), polarity, valence)


def policy_with(rules=None, **settings):
    return Policy(load_rules() if rules is None else rules, InteractionSettings(**settings))


def play(policy, *stretches, fps=30):
    """Play (seconds, *faces) stretches after those before, and return the responses."""
    frames = [faces for seconds, *faces in stretches for _ in range(round(seconds * fps))]
    start = policy.now and policy.now + 1 / fps
    return [
        response
        for index, faces in enumerate(frames)
        for response in policy.update(faces, start + index / fps)
    ]


def timed(responses):
    return [(pytest.approx(each.stamp, abs=0.15), each.face_id, each.rule) for each in responses]
