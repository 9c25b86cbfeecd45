"""The tracker node alone, over DDS."""

import json
from contextlib import closing

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CompressedImage, Image, PointCloud2
from std_msgs.msg import Header, String
from std_srvs.srv import SetBool

from sign_perception.core import topics
from sign_perception.nodes.support.messages import (
    make_image_message,
    make_jpeg_message,
    parse_keypoints_message,
)
from support.images import encode_all_formats
from support.node_harness import NodeHarness
from support.scenes import compute_error_px, remove_signer


@pytest.fixture(scope="module")
def shared_graph():
    with closing(NodeHarness()) as graph:
        graph.start_node("tracker")
        yield graph


@pytest.fixture
def graph(shared_graph):
    with shared_graph.isolate_test():
        yield shared_graph


@pytest.fixture(scope="module")
def rgb(please):
    return please[len(please) // 2].rgb


def make_raw_message(encoding, rows, padding=0):
    rows = np.pad(rows.reshape(len(rows), -1).view(np.uint8), [(0, 0), (0, padding)])
    message = Image(encoding=encoding, height=480, width=640, step=rows.shape[1])
    message.data.frombytes(rows.tobytes())
    return message


def wait_for_status(graph, text, publish_frame=lambda: None, level=None):
    """Return the first new status with `text` and `level`, calling `publish_frame` often."""

    def has_text():
        publish_frame()
        graph.spin_for(0.1)
        status = graph.get_status("tracker")
        return text in status.get("message", "") and level in (None, status["level"])

    graph.clear_statuses()
    graph.wait_until(has_text)
    return graph.get_status("tracker")


def wait_for_state(graph, states, **expected):
    graph.wait_until(lambda: states and expected.items() <= json.loads(states[-1].data).items())


def test_every_encoding_and_size_gives_the_same_hand(graph, rgb):
    clouds, camera = graph.collect_messages(PointCloud2, topics.KEYPOINTS), graph.create_camera()
    graph.wait_until(lambda: graph.play_frames(camera, [(rgb[:-2], 0)], lambda _: 90) and clouds)

    def track_hand(message):
        count = len(clouds)
        message.header.stamp = Time(sec=100, nanosec=count * 10**7)
        camera.publish(message)
        graph.wait_until(lambda: len(clouds) > count)
        return parse_keypoints_message(clouds[-1], 0).right_hand

    def measure_error_px(message, scale=1):
        track_hand(make_image_message(rgb[:-2], Header()))  # Another size restarts the tracks.
        return compute_error_px(track_hand(message) * scale, expected)

    expected = track_hand(make_image_message(rgb, Header()))
    for encoding, rows in encode_all_formats(rgb).items():
        assert measure_error_px(make_raw_message(encoding, rows, padding=32)) < 4, encoding
    assert measure_error_px(make_raw_message("mono8", cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))) < 10
    assert measure_error_px(make_image_message(cv2.resize(rgb, (320, 240)), Header()), 2) < 8

    graph.node.destroy_publisher(camera)
    camera = graph.create_camera(compressed=True)
    png = CompressedImage(format="png")
    png.data.frombytes(cv2.imencode(".png", rgb[..., ::-1])[1].tobytes())
    assert compute_error_px(track_hand(png), expected) == 0
    jpeg = make_jpeg_message(rgb, Header())
    assert compute_error_px(track_hand(jpeg), expected) < 4
    jpeg.data = jpeg.data[: len(jpeg.data) // 2]
    camera.publish(jpeg)
    graph.wait_until(lambda: 'cannot read a "' in graph.read_log("tracker"))
    assert compute_error_px(track_hand(png), expected) < 4


def test_stream_of_invalid_images_is_an_error_that_names_its_cause(graph, rgb):
    camera = graph.create_camera()
    short, narrow = (make_image_message(rgb, Header()) for _ in range(2))
    short.data, narrow.step = short.data[:100], 640
    depth = make_raw_message("16UC1", np.zeros((480, 640), np.uint16))
    for cause, message in {"depth": depth, "step of 640": narrow, "100 bytes": short}.items():
        # The level is WARN while the report's period still contains an earlier valid frame.
        status = wait_for_status(
            graph, cause, lambda message=message: camera.publish(message), DiagnosticStatus.ERROR
        )
        assert 1 <= graph.read_log("tracker").count(cause) < int(status["frames_received"])
    status = wait_for_status(graph, "running", lambda: graph.play_frames(camera, [(rgb, 0)]))
    assert status["level"] == DiagnosticStatus.OK


def test_missing_or_idle_camera_is_an_error_with_the_matching_advice(graph):
    graph.node.create_publisher(Image, "eye/image_raw", 1)
    status = wait_for_status(graph, f"set image_topic to one of {graph.namespace}/eye/image_raw")
    assert status["level"] == DiagnosticStatus.ERROR
    assert f"no frames on {graph.namespace}/image for 5 s" in graph.read_log("tracker")
    graph.create_camera()
    status = wait_for_status(graph, "publisher sends none")
    assert status["level"] == DiagnosticStatus.ERROR
    assert "sysctl" not in status["message"]


def test_small_hands_and_darkness_are_reported(graph, rgb):
    camera = graph.create_camera()
    states = graph.collect_messages(String, topics.TRACKER_STATE, latched=True)
    small = cv2.resize(rgb, None, fx=0.2, fy=0.2, interpolation=cv2.INTER_AREA)
    for image, text in ((small, "come nearer"), (remove_signer(rgb) // 20, "too dark")):
        frames = [(image, index / 10) for index in range(4)]
        status = wait_for_status(graph, text, lambda f=frames: graph.play_frames(camera, f))
        assert status["level"] == DiagnosticStatus.WARN
        wait_for_state(graph, states, too_dark=text == "too dark")


def test_rotated_camera_gives_upright_keypoints_and_an_upright_drawing(graph, rgb):
    camera = graph.create_camera()
    clouds = graph.collect_messages(PointCloud2, topics.KEYPOINTS)
    drawings = graph.collect_messages(Image, topics.ANNOTATED)
    for camera_rgb, rotation_deg in ((np.ascontiguousarray(np.rot90(rgb)), 90), (rgb, 0)):
        frames = [(camera_rgb, index / 10) for index in range(3)]
        drawings.clear()
        graph.wait_until(lambda frames=frames: graph.play_frames(camera, frames) and drawings)
        observation = parse_keypoints_message(clouds[-1], 0)
        assert (observation.rotation_deg, observation.size_px) == (rotation_deg, (640, 480))
        assert (drawings[-1].width, drawings[-1].height) == (640, 480)


def test_lifecycle_and_enable_service_control_the_subscription(graph, rgb):
    camera = graph.create_camera()
    states = graph.collect_messages(String, topics.TRACKER_STATE, latched=True)
    clouds = graph.collect_messages(PointCloud2, topics.KEYPOINTS)
    assert graph.call_service(SetBool, "tracker/enable", data=False).success
    wait_for_state(graph, states, enabled=False)
    graph.wait_until(lambda: not camera.get_subscription_count())
    assert graph.call_service(SetBool, "tracker/enable", data=True).success
    wait_for_state(graph, states, enabled=True)
    assert not graph.set_parameters("tracker", rotation="180").successful

    assert graph.change_state("tracker", "deactivate")
    wait_for_state(graph, states, enabled=False)
    graph.wait_until(lambda: not camera.get_subscription_count())
    assert graph.change_state("tracker", "cleanup")
    assert graph.set_parameters("tracker", rotation="180").successful
    assert graph.change_state("tracker", "configure")
    assert graph.change_state("tracker", "activate")
    graph.wait_until(lambda: graph.play_frames(camera, [(np.rot90(rgb, 2).copy(), 0)]) and clouds)
    assert parse_keypoints_message(clouds[-1], 0).rotation_deg == 180
