"""Visits, on the real interaction node."""

import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest
from commands import ROOT, command
from fer_ros.srv import Reaction
from geometry_msgs.msg import PointStamped
from graph import image
from made_up_faces import face
from rclpy.qos import DurabilityPolicy, QoSProfile
from scenes import scene, smile, stamp_ns
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, Header

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.ros.conversions import to_expression, to_time

pytestmark = pytest.mark.ros

HAPPY = replace(face("happy"), scores=(0, 0, 0, 1, 0, 0, 0), facing=True, position=(0.5, 0.0, 1.0))


class Feed:
    """Results at 10 Hz, each sent when interaction has answered the last."""

    def __init__(self, graph):
        self.graph, self.steps = graph, count()
        self.attention = graph.collect(msg.Attention, topics.ATTENTION)
        self.responses = graph.collect(msg.Response, topics.RESPONSE)
        self.visits = graph.collect(msg.ExpressionEvent, topics.VISITS)
        self.publisher = graph.node.create_publisher(msg.ExpressionArray, topics.EXPRESSIONS, 10)

    def connect(self):
        self.graph.until(self.publisher.get_subscription_count)
        self.graph.linger(1)

    def __call__(self, seconds, *faces, stream=0):
        for _ in range(round(10 * seconds)):
            self.now = to_time(stamp_ns(3 * next(self.steps)))
            self.publisher.publish(
                msg.ExpressionArray(
                    header=Header(stamp=self.now, frame_id="eye"),
                    expressions=list(map(to_expression, faces)),
                    stream_start=to_time(stream),
                )
            )
            self.graph.until(lambda: self.attention and self.attention[-1].header.stamp == self.now)
        self.graph.linger(0.1)
        return self.attention[-1]

    def spoken(self):
        return [each.rule for each in self.responses if each.speech]


@pytest.fixture
def feed(graph):
    made = Feed(graph)
    made.process = graph.start("interaction", input_timeout=0)
    made.connect()
    return made


def test_a_visit_is_published_explained_and_logged(graph, feed):
    targets = graph.collect(PointStamped, topics.TARGET)
    feed.connect()
    attention = feed(2, HAPPY, replace(HAPPY, id=2, position=(0.0, 0.0, 5.0)))
    assert (attention.visible, attention.face, attention.label) == (
        True,
        to_expression(HAPPY).face,
        "happy",
    )
    assert [(each.id, each.engaged, each.waiting_for) for each in attention.people] == [
        (1, True, "already answered"),
        (2, False, "too far"),
    ]
    assert (targets[-1].header, targets[-1].point) == (attention.header, attention.face.position)

    said_at = feed.now
    feed(1, replace(HAPPY, label="sad", valence=-0.5))
    reaction = graph.call(Reaction, topics.REACTION_SERVICE, start=said_at)
    assert (reaction.success, reaction.face_id, reaction.label) == (True, 1, "sad")
    numbers = reaction.valence_before, reaction.valence_after, reaction.readable
    assert numbers == pytest.approx((0.9, -0.5, 1), abs=0.01)
    assert "is not known" in graph.call(Reaction, topics.REACTION_SERVICE, face_id=9).message

    assert (feed(0.2).face_id, feed.attention[-1].visible) == (1, False)
    assert feed(4.5).people == []
    assert [each.kind for each in feed.visits] == ["engaged", "disengaged"]
    ready, *responses = feed.process.output.splitlines()
    assert "ready: responding to" in ready
    assert ["Hello" in responses[0], "Goodbye" in responses[-1], len(responses)] == [True, True, 3]


def test_reactivating_greets_nobody_again_and_a_new_stream_does(graph, feed):
    feed(2, HAPPY)
    assert graph.transition("interaction", "deactivate")
    assert graph.transition("interaction", "activate")
    feed.connect()
    feed(2, HAPPY)
    assert (feed.spoken(), len(feed.responses)) == (["greeting"], 2)
    feed(1, HAPPY, stream=5)
    assert feed.spoken() == ["greeting"] * 2
    assert [each.kind for each in feed.visits] == ["engaged", "disengaged", "engaged"]


@pytest.mark.parametrize("durability", ["VOLATILE", "TRANSIENT_LOCAL"])
def test_quiet(graph, feed, durability):
    qos = QoSProfile(depth=1, durability=DurabilityPolicy[durability])
    quiet = graph.node.create_publisher(Bool, topics.QUIET, qos)
    if durability == "VOLATILE":
        graph.until(quiet.get_subscription_count)
    quiet.publish(Bool(data=True))
    graph.until(lambda: graph.health("interaction").values["quiet"] == "True")
    assert (feed(2, HAPPY).people[0].waiting_for, feed.responses) == ("quiet", [])
    quiet.publish(Bool(data=False))
    graph.until(lambda: feed(0.1, HAPPY) and feed.spoken() == ["greeting"])


def test_when_perception_restarts_its_face_1_is_someone_new(graph):
    responses = graph.collect(msg.Response, topics.RESPONSE)
    graph.start("interaction", input_timeout=0)
    perception, show = graph.start("perception"), graph.camera()
    graph.until(lambda: show(smile()) and responses)
    perception.kill()
    graph.start("perception")
    other = scene(("hopper", 320, 200))
    graph.until(lambda: show(other) and sum(each.rule == "greeting" for each in responses) == 2)
    assert {each.face_id for each in responses} == {1}


def test_two_cameras_on_one_topic_get_a_diagnostic_and_no_flood(graph):
    events = graph.collect(msg.ExpressionEvent, topics.EVENTS)
    graph.start("perception")
    cameras = [graph.node.create_publisher(Image, topics.COLOUR_IMAGE, 5) for _ in range(2)]
    graph.until(lambda: all(each.get_subscription_count() for each in cameras))
    for index in range(60):
        for camera, picture, offset in zip(
            cameras, (smile(150), smile(480)), (0, 900), strict=True
        ):
            camera.publish(image(picture, index + offset))
            graph.linger(0.02)
    graph.until(lambda: "2 publishers on" in graph.health("perception").message)
    assert 1 <= len(events) <= 3


def test_two_publishers_of_results_get_a_diagnostic_and_no_flood(graph, feed):
    rival = graph.node.create_publisher(msg.ExpressionArray, topics.EXPRESSIONS, 10)
    graph.until(rival.get_subscription_count)
    for index in range(20):
        feed(0.1, HAPPY)
        rival.publish(msg.ExpressionArray(header=Header(stamp=to_time(index), frame_id="eye")))
    graph.until(lambda: "2 publishers on" in graph.health("interaction").message)
    assert ([each.kind for each in feed.visits], feed.spoken()) == (["engaged"], ["greeting"])


def test_interaction_loads_no_opencv():
    script = "import sys, fer_ros.cli.node, fer_ros.ros.running, fer_ros.nodes.interaction"
    assert subprocess.call([sys.executable, "-c", f"{script}; sys.exit('cv2' in sys.modules)"]) == 0


def test_the_example_greeter_turns_a_head_and_asks_for_a_reaction(graph):
    ros, angles = (
        ("--ros-args", "-r", f"__ns:={graph.namespace}"),
        graph.collect(JointState, "head/command"),
    )
    greeter = graph.launch([sys.executable, ROOT / "examples/greeter.py", *ros])
    graph.launch(command("fer-ros", "run", "--source", "demo", "--loop", *ros))
    graph.until(lambda: "face 1 looked happy" in greeter.output and angles)
    assert 0.1 < max(each.position[0] for each in angles) < 0.7  # She stands to the robot's left.
    assert greeter.interrupt() == 0, greeter.output
