"""vision_msgs and ROS4HRI."""

import os
import subprocess
import sys

import pytest
from commands import ROOT
from scenes import scene, smile
from sensor_msgs.msg import Image

import fer_ros
from fer_ros.core import topics
from fer_ros.core.images import decode_raw
from fer_ros.core.pose import roll_of

pytestmark = pytest.mark.ros


def test_detections_mirror_the_expressions(graph, optional):
    vision = optional("vision_msgs.msg")
    arrays = graph.collect(vision.Detection2DArray, topics.DETECTIONS)
    graph.start("perception")
    show = graph.camera()
    graph.until(lambda: show(smile()) and arrays)
    (expression,) = next(
        each for each in show.results if each.header == arrays[0].header
    ).expressions
    (detection,) = arrays[0].detections
    box, centre = expression.face.box, detection.bbox.center.position
    assert (detection.id, detection.header) == ("1", arrays[0].header)
    assert (centre.x, centre.y) == pytest.approx((box.x + box.width / 2, box.y + box.height / 2))
    assert (detection.bbox.size_x, detection.bbox.size_y) == pytest.approx((box.width, box.height))
    scores = {each.hypothesis.class_id: each.hypothesis.score for each in detection.results}
    assert next(iter(scores)) == "happy"
    assert [scores[label] for label in fer_ros.LABELS] == pytest.approx(expression.scores)


def test_the_bridge_publishes_a_face_as_rep_155_does(graph, optional):
    hri, root = optional("hri_msgs.msg"), "humans/faces/face_1"
    tracked = graph.collect(hri.IdsList, "humans/faces/tracked")
    regions = graph.collect(hri.NormalizedRegionOfInterest2D, f"{root}/roi")
    expressions = graph.collect(hri.Expression, f"{root}/expression")
    cropped, aligned = (graph.collect(Image, f"{root}/{name}") for name in ("cropped", "aligned"))
    graph.start("perception")
    bridge = graph.start("hri_bridge")
    show, tilted = graph.camera(), scene(("astronaut", 480, 240, 1.0, 20))
    graph.until(lambda: show(tilted) and all([tracked, regions, expressions, cropped, aligned]))

    assert tracked[-1].ids == ["face_1"]
    roi = regions[-1]
    assert ((roi.xmin + roi.xmax) / 2, (roi.ymin + roi.ymax) / 2) == pytest.approx(
        (0.75, 0.5), abs=0.02
    )
    assert (expressions[-1].expression, expressions[-1].valence > 0.5, roi.c > 0.9) == (
        "happy",
        True,
        True,
    )
    rolls = []
    for crop in (cropped[-1], aligned[-1]):
        assert (crop.width, crop.height, crop.encoding) == (128, 128, "bgr8")
        rolls.append(roll_of(fer_ros.analyze_image(decode_raw(crop))[0].landmarks))
    assert rolls[0] < -0.2
    assert abs(rolls[1]) < 0.1

    def has_topics():
        return graph.node.count_publishers(f"{graph.namespace}/{root}/roi")

    graph.until(lambda: show(scene()) and not has_topics())
    assert tracked[-1].ids == []
    graph.until(lambda: show(smile()) and tracked[-1].ids == ["face_1"])
    for transition in ("deactivate", "cleanup", "configure", "activate"):
        assert graph.transition("hri_bridge", transition)
    assert tracked[-1].ids == []
    assert bridge.interrupt() == 0
    assert all("ready" in line for line in bridge.output.splitlines())


def test_without_hri_msgs_the_bridge_says_what_to_install():
    # A None in sys.modules makes the import fail as if the package were absent.
    script = "import runpy, sys; sys.modules['hri_msgs'] = None; runpy.run_path(sys.argv.pop())"
    line = [sys.executable, "-c", script, ROOT / "scripts/hri_bridge_node"]
    result = subprocess.run(line, capture_output=True, text=True, env=os.environ, timeout=60)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "apt install ros-$ROS_DISTRO-hri-msgs" in result.stderr
