"""Node processes in a unique namespace, and a probe node that communicates with them."""

import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_msgs.msg import Header, String

from sign_perception.core import topics
from sign_perception.nodes.support.base import INTERNAL_ERROR
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.support.messages import (
    make_image_message,
    make_jpeg_message,
    make_keypoints_message,
)

TIMEOUT_S = 90.0
"""Only a failing test waits this long, so the value allows for a heavily loaded machine."""
LOST_FRAME_TIMEOUT_S = 3.0
FRAME_PERIOD_S = 1 / 30
FRAME_ID = "eye"


class NodeHarness:
    def __init__(self):
        self.namespace = f"/test_{uuid.uuid4().hex[:8]}"
        self.processes = {}
        self._log_directory = tempfile.TemporaryDirectory()
        self._context = rclpy.Context()
        rclpy.init(context=self._context)
        self.node = rclpy.create_node("probe", namespace=self.namespace, context=self._context)
        self.executor = SingleThreadedExecutor(context=self._context)
        self.executor.add_node(self.node)
        self._diagnostics = self.collect_messages(DiagnosticArray, topics.DIAGNOSTICS)
        self._text_messages = self.collect_messages(String, topics.TEXT)
        self._clients = {}
        self._string_publishers = {}
        self._keypoints_publisher = None
        self._last_stamp_s = 0.0

    def start_node(self, name, *arguments, **parameters):
        command = [sys.executable, "-m", f"sign_perception.nodes.{name}", "--ros-args", *arguments]
        for key, value in parameters.items():
            command += ["-p", f"{key}:={value}"]
        return self.start_process(name, [*command, "-r", f"__ns:={self.namespace}"])

    def start_pipeline(self, *arguments, **tracker_parameters):
        self.start_node("recognizer", *arguments)
        self.start_node("tracker", *arguments, **tracker_parameters)
        self.wait_until(lambda: self.get_status("recognizer") and self.get_status("tracker"))

    def start_process(self, name, command, *, env=None, **options):
        # Humble always checks the types of message fields, and later releases do so on request.
        env = {**(env or os.environ), "ROS_PYTHON_CHECK_FIELDS": "1"}
        with Path(self._log_directory.name, name).open("w") as log:
            self.processes[name] = subprocess.Popen(
                command, stdout=log, stderr=log, env=env, **options
            )
        return self.processes[name]

    @contextmanager
    def isolate_test(self):
        """Start a new stream, and afterwards destroy the endpoints that the block created."""
        publishers, subscriptions = set(self.node.publishers), set(self.node.subscriptions)
        self.skip_time(5.0)
        self._text_messages.clear()
        yield
        for publisher in set(self.node.publishers) - publishers:
            self.node.destroy_publisher(publisher)
        for subscription in set(self.node.subscriptions) - subscriptions:
            self.node.destroy_subscription(subscription)
        self._string_publishers, self._keypoints_publisher = {}, None

    def skip_time(self, duration_s):
        """Leave a gap of `duration_s` before the stamp of the next frame."""
        self._last_stamp_s += duration_s

    def read_log(self, name):
        return Path(self._log_directory.name, name).read_text()

    def collect_messages(self, message_type, topic, *, latched=False):
        """Return a list to which each message on `topic` is appended while the harness spins."""
        messages = []
        qos = QoSProfile(depth=2000, durability=LATCHED_QOS.durability) if latched else 2000
        self.node.create_subscription(message_type, topic, messages.append, qos)
        return messages

    @property
    def words(self):
        return [message.data for message in self._text_messages]

    def get_status(self, name):
        """Return the latest diagnostic values of a node, with its `message` and `level`."""
        for array in reversed(self._diagnostics):
            if (status := array.status[0]).name == f"{self.namespace}/{name}":
                values = {pair.key: pair.value for pair in status.values}
                return {"message": status.message, "level": status.level, **values}
        return {}

    def clear_statuses(self):
        self.spin_for(0.1)
        self._diagnostics.clear()

    def spin_for(self, seconds):
        self._spin_until(lambda: False, seconds)

    def wait_until(self, condition, seconds=TIMEOUT_S):
        assert self._spin_until(condition, seconds), "\n".join(map(self.read_log, self.processes))

    def call_service(self, service_type, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(service_type, service)
        client = self._clients[service]
        self.wait_until(client.service_is_ready)
        future = client.call_async(service_type.Request(**fields))
        self.wait_until(future.done)
        return future.result()

    def set_parameters(self, name, **values):
        parameters = [Parameter(key, value=values[key]).to_parameter_msg() for key in values]
        service = f"{name}/set_parameters_atomically"
        return self.call_service(SetParametersAtomically, service, parameters=parameters).result

    def get_parameter(self, name, key):
        response = self.call_service(GetParameters, f"{name}/get_parameters", names=[key])
        return parameter_value_to_python(response.values[0])

    def change_state(self, name, transition):
        """Request a lifecycle transition such as "configure", and return whether it succeeded."""
        request = Transition(id=getattr(Transition, f"TRANSITION_{transition.upper()}"))
        return self.call_service(ChangeState, f"{name}/change_state", transition=request).success

    def get_state(self, name):
        return self.call_service(GetState, f"{name}/get_state").current_state.label

    def publish_text(self, topic, text):
        """Publish a std_msgs/String as soon as `topic` has a subscriber."""
        if topic not in self._string_publishers:
            self._string_publishers[topic] = self.node.create_publisher(String, topic, 2000)
        self.wait_until(self._string_publishers[topic].get_subscription_count)
        self._string_publishers[topic].publish(String(data=text))

    def create_camera(self, topic="image", *, reliable=True, compressed=False):
        """Return an image publisher as soon as the tracker has matched its QoS."""
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        publisher = self.node.create_publisher(
            CompressedImage if compressed else Image, topic, QoSProfile(depth=5, reliability=policy)
        )
        expected = "reliable" if reliable else "best effort"
        self.wait_until(lambda: self.get_status("tracker").get("reliability") == expected)

        def is_matched():
            """The tracker's previous subscription may still be matched, and would lose a frame."""
            endpoints = self.node.get_subscriptions_info_by_topic(publisher.topic_name)
            policies = {
                end.qos_profile.reliability for end in endpoints if end.node_name == "tracker"
            }
            return policies == {policy} and publisher.get_subscription_count()

        self.wait_until(is_matched)
        return publisher

    def play_frames(self, publisher, frames, stamp_for=None):
        """Publish each frame once the previous frame's keypoints have arrived.

        Return the headers. `stamp_for` maps a frame's time to its stamp; by default the stamps
        start at the current time and continue those of the previous call.
        """
        clouds = []
        subscription = self.node.create_subscription(
            PointCloud2, topics.KEYPOINTS, clouds.append, 10
        )
        self.wait_until(subscription.get_publisher_count)
        headers, lost_count = [], 0
        for rgb, header in self._stamp_frames(frames, stamp_for):
            clouds.clear()
            self._publish_image(publisher, rgb, header)
            headers.append(header)
            is_tracked = self._spin_until(lambda: clouds, LOST_FRAME_TIMEOUT_S)
            lost_count = 0 if is_tracked else lost_count + 1
            assert lost_count * LOST_FRAME_TIMEOUT_S < TIMEOUT_S, self.read_log("tracker")
        self.node.destroy_subscription(subscription)
        return headers

    def publish_frames(self, publisher, frames, stamp_for=None, *, is_paced=True):
        """Publish frames without waiting for keypoints, in real time if `is_paced`."""
        headers, start_s = [], time.monotonic()
        stamped_frames = self._stamp_frames(frames, stamp_for)
        for (rgb, header), (_, time_s) in zip(stamped_frames, frames, strict=True):
            if is_paced:
                self.spin_for(start_s + time_s - frames[0][1] - time.monotonic())
            self._publish_image(publisher, rgb, header)
            headers.append(header)
        return headers

    def play_observations(self, observations):
        """Publish (observation, time) pairs as keypoints, in place of a tracker."""
        if self._keypoints_publisher is None:
            self._keypoints_publisher = self.node.create_publisher(
                PointCloud2, topics.KEYPOINTS, 1000
            )
        self.wait_until(self._keypoints_publisher.get_subscription_count)
        for observation, header in self._stamp_frames(observations):
            self._keypoints_publisher.publish(make_keypoints_message(observation, header))

    def close(self):
        for process in self.processes.values():
            process.send_signal(signal.SIGINT)
        try:
            for process in self.processes.values():
                process.wait(TIMEOUT_S)
            logs = "\n".join(map(self.read_log, self.processes))
        finally:
            for process in self.processes.values():
                process.kill()
            self.node.destroy_node()
            rclpy.shutdown(context=self._context)
            self._log_directory.cleanup()
        assert INTERNAL_ERROR not in logs, logs

    def _spin_until(self, condition, timeout_s):
        deadline_s = time.monotonic() + timeout_s
        while not condition():
            if (remaining_s := deadline_s - time.monotonic()) <= 0:
                return False
            self.executor.spin_once(min(remaining_s, 0.05))
        return True

    def _stamp_frames(self, frames, stamp_for=None):
        offset_s = None
        for content, time_s in frames:
            if offset_s is None:
                offset_s = max(time.time(), self._last_stamp_s + FRAME_PERIOD_S) - time_s
            self._last_stamp_s = offset_s + time_s
            stamp = Time(seconds=stamp_for(time_s) if stamp_for else self._last_stamp_s)
            yield content, Header(stamp=stamp.to_msg(), frame_id=FRAME_ID)

    def _publish_image(self, publisher, rgb, header):
        is_compressed = publisher.msg_type is CompressedImage
        publisher.publish((make_jpeg_message if is_compressed else make_image_message)(rgb, header))
