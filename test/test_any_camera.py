"""Whatever a driver publishes, on a real perception node."""

import array
import os
import subprocess
from dataclasses import asdict

import numpy as np
import pytest
from commands import ROOT, command
from encodings_of import ALL, encode
from fer_ros.srv import AnalyzeImage
from graph import Graph, image, read_bag
from rclpy.qos import qos_profile_sensor_data
from scenes import scene, smile, visit, write_video
from sensor_msgs.msg import CompressedImage, Image

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.nodes.conversions import to_jpeg, to_time

COMPRESSED = f"{topics.COLOUR_IMAGE}/compressed"


def labels(result):
    return [each.label for each in result.expressions]


def jpeg(bgr, index):
    return to_jpeg(bgr, image(bgr, index).header)


def test_a_camera_may_come_first_and_be_replaced_by_any_other(graph):
    show = graph.camera(qos_profile_sensor_data)
    graph.start("perception")
    for replacement in (
        {},
        {"kind": CompressedImage, "topic": COMPRESSED, "convert": jpeg},
        {"qos": qos_profile_sensor_data},
        {},
    ):
        assert labels(show(smile())) == ["happy"]
        graph.node.destroy_publisher(show.publisher)
        show = graph.camera(**replacement)
    assert labels(show(smile())) == ["happy"]

    def reliabilities():
        subscribers = graph.node.get_subscriptions_info_by_topic(show.publisher.topic_name)
        return [each.qos_profile.reliability.name for each in subscribers]

    graph.until(lambda: reliabilities() == ["RELIABLE"])


def test_the_image_topic_itself_may_be_compressed(graph):
    graph.start("perception", "-r", f"{topics.COLOUR_IMAGE}:=jpegs")
    assert labels(graph.camera(kind=CompressedImage, topic="jpegs", convert=jpeg)(smile())) == [
        "happy"
    ]


def test_encoding_and_size_may_change_on_every_frame(graph):
    def convert(bgr, index):
        fields = asdict(encode(bgr, encoding, padding=3))
        fields["data"] = array.array("B", fields["data"])
        return Image(header=image(bgr, index).header, **fields)

    graph.start("perception")
    show = graph.camera(convert=convert)
    for index, encoding in enumerate(ALL):
        zoom = 1 / (1 + index % 2)
        size = round(640 * zoom), round(480 * zoom)
        result = show(scene(("astronaut", 400 * zoom, 200 * zoom, zoom), size=size))
        (expression,) = result.expressions
        assert (expression.face.id, expression.label) == (1, "happy"), encoding
        assert (result.image_width, result.image_height) == size


def test_stamps_may_be_zero_repeated_or_out_of_order(graph):
    events = graph.collect(msg.ExpressionEvent, topics.EVENTS)
    graph.start("perception")
    show = graph.camera()
    first = show(smile()).header.stamp
    start = first.sec * 10**9 + first.nanosec
    for stamp in (start, start, 0, start + 10**8, start + 5 * 10**7, 0, start + 2 * 10**8):
        message, seen = image(smile(), 0), len(show.results)
        message.header.stamp = to_time(stamp)
        show.publisher.publish(message)
        graph.until(lambda seen=seen: len(show.results) > seen)
        assert (show.results[-1].header, labels(show.results[-1])) == (message.header, ["happy"])
    assert [event.kind for event in events] == ["appeared"]


def test_cut_faces_no_faces_and_thirty_faces(graph):
    graph.start("perception", scan_period=0)
    show = graph.camera()
    for x, y in ((30, 240), (610, 240), (320, 42), (320, 438)):
        (expression,) = show(smile(x, y)).expressions
        box = expression.face.box
        assert min(
            box.x, box.y, 640 - box.x - box.width, 480 - box.y - box.height
        ) == pytest.approx(0, abs=1e-3)
    assert show(scene()).expressions == []
    crowd = np.tile(scene(("astronaut", 64, 64, 0.6), size=(128, 128)), (5, 6, 1))
    for _ in range(2):
        result = show(crowd)
        assert len({each.face.id for each in result.expressions}) == 30
        assert set(labels(result)) == {"happy"}


def test_a_service_reads_a_still_without_touching_the_stream(graph):
    def analyze(**fields):
        return graph.call(AnalyzeImage, topics.ANALYZE_SERVICE, **fields)

    graph.start("perception")
    show = graph.camera()
    show(smile())
    pair = scene(("astronaut", 150, 200), ("hopper", 480, 200, 0.6))
    for answer in (analyze(image=image(pair, 0)), analyze(compressed=jpeg(pair, 0))):
        assert (answer.success, len(answer.expressions), labels(answer)[0]) == (True, 2, "happy")
    refused = analyze(image=Image(encoding="rgb8"))
    assert (refused.success, refused.message) == (False, "the image is empty (0×0)")
    assert [each.face.id for each in show(smile()).expressions] == [1]


def test_two_cameras_in_two_namespaces(graph, tmp_path):
    other = Graph(f"{graph.namespace}_other", tmp_path)
    try:
        for each, x in ((graph, 150), (other, 480)):
            video = write_video(tmp_path / f"{x}.avi", [smile(x)] * 30)
            each.run("--source", video, "--loop")
        for each, x in ((graph, 150), (other, 480)):
            results = each.collect(msg.FaceArray, topics.FACES)
            each.until(lambda results=results: len(results) > 20)
            centres = [face.box.x + face.box.width / 2 for r in results for face in r.faces]
            assert centres == pytest.approx([x] * len(results), abs=10)
    finally:
        other.close()


@pytest.mark.usefixtures("namespaces")
def test_perception_on_another_host_takes_compressed_images(tmp_path):
    video = write_video(tmp_path / "clip.avi", visit()[:40])
    camera = command("camera_node", "--ros-args", "-p", f"source:={video}", "-p", "lock_step:=true")
    brain = command("fer-ros", "run", "--source", "topic", "--record", tmp_path / "results")
    brain += ["--ros-args", "-p", "transport:=compressed"]
    line = ["unshare", "--net", "--mount", "bash", ROOT / "test/two_hosts.sh", *camera, "+", *brain]
    across = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    sent = int(subprocess.check_output(line, env=across, timeout=120).split()[-1])

    assert [labels(each) for each in read_bag(tmp_path / "results")["expression"]] == [
        ["happy"]
    ] * 40
    assert 40 * 10_000 < sent < 40 * 640 * 480 * 3 / 10
