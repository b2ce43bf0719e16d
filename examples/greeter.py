"""Turns a head to the attended person, and asks how they took each sentence: `python3 greeter.py`.

It publishes the angles as a JointState. Send them to your own head's controller instead.
"""

import math
from contextlib import suppress

import rclpy
from fer_ros.msg import Response
from fer_ros.srv import Reaction
from geometry_msgs.msg import PointStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import JointState

TIME_TO_REACT = 2.0  # Seconds.


class Greeter(Node):
    def __init__(self):
        super().__init__("greeter")
        self._head = self.create_publisher(JointState, "head/command", 1)
        self._reactions = self.create_client(Reaction, "expression/reaction")
        self.create_subscription(PointStamped, "expression/target", self._look_at, 1)
        self.create_subscription(Response, "expression/response", self._on_response, 10)

    def _look_at(self, target):
        # For a camera that is fixed to the body. If it turns with the head, transform the point
        # into the body's frame with tf2 first.
        right, down, forward = target.point.x, target.point.y, target.point.z
        pan, tilt = math.atan2(-right, forward), math.atan2(down, math.hypot(right, forward))
        self._head.publish(
            JointState(header=target.header, name=["pan", "tilt"], position=[pan, tilt])
        )

    def _on_response(self, response):
        def ask():
            self.destroy_timer(timer)
            request = Reaction.Request(face_id=response.face_id, start=response.header.stamp)
            answer = self._reactions.call_async(request)
            answer.add_done_callback(lambda done: self._tell(response.speech, done.result()))

        if response.speech:
            timer = self.create_timer(TIME_TO_REACT, ask)

    def _tell(self, speech, reaction):
        if reaction.success and reaction.readable > 0.5:
            change = reaction.valence_after - reaction.valence_before
            outcome = f"face {reaction.face_id} looked {reaction.label}, valence {change:+.2f}"
        else:
            outcome = reaction.message or "the face could not be read"
        self.get_logger().info(f'after "{speech}": {outcome}')


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Greeter())
