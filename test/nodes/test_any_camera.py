"""Whatever a driver publishes, on a real perception node."""

import array
from dataclasses import asdict

import numpy as np
import pytest
from encodings_of import ALL, encode
from fer_ros.srv import AnalyzeImage
from graph import Graph, image
from rclpy.qos import qos_profile_sensor_data
from scenes import h264_packets, scene, smile, stamp_ns, write_video
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from fer_ros import msg
from fer_ros.core import topics
from fer_ros.ros.conversions import to_time
from fer_ros.ros.image_messages import to_jpeg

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
    graph.until(lambda: len(show(crowd).expressions) == 30)  # One may be a face that is back.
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


def test_h264_survives_a_burst_and_the_newest_picture_wins(graph):
    packets = h264_packets([smile(200 + 4 * index) for index in range(50)], tune="zerolatency")
    results = graph.collect(msg.ExpressionArray, topics.EXPRESSIONS)
    publisher = graph.node.create_publisher(CompressedImage, COMPRESSED, 100)
    graph.start("perception", scan_period=0)
    graph.until(publisher.get_subscription_count)
    graph.linger(1)
    for index, packet in enumerate(packets):
        header = Header(stamp=to_time(stamp_ns(index)))
        publisher.publish(CompressedImage(header=header, format="h264", data=packet))
    graph.until(lambda: results and results[-1].header == header)
    box = results[-1].expressions[0].face.box
    assert (box.x + box.width / 2, labels(results[-1])) == (pytest.approx(396, abs=10), ["happy"])
    assert graph.health("perception").values["rejected"] == "0"
