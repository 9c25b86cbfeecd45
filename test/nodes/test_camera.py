"""The camera node, with the harness in the roles of the tracker and the recognizer."""

import json

import numpy as np
import pytest

pytest.importorskip("rclpy")

from sensor_msgs.msg import Image
from std_msgs.msg import String

from sign_perception.core import topics
from sign_perception.nodes.camera import FRAME_PERIOD_S, MAX_FREEZE_S
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.sources.images import decode_image_message, get_header_stamp_s
from support.media import write_video

STATUS = {"present": True, "signer_id": 1, "signing": False, "partial_text": "", "framing": "ok"}


def publish_status(graph, **changes):
    publisher = graph.node.create_publisher(String, topics.STATUS, LATCHED_QOS)
    publisher.publish(String(data=json.dumps(STATUS | changes)))


@pytest.mark.parametrize("is_signing", [False, True])
def test_playback_starts_when_the_recognizer_has_frames_and_ends_when_it_is_idle(
    graph, tmp_path, is_signing
):
    frames = [(np.full((32, 32, 3), 40 * index, np.uint8), index / 30) for index in range(5)]
    images = graph.collect_messages(Image, "image")
    publish_status(graph, framing="no_camera")
    camera = graph.start_node("camera", source=write_video(tmp_path / "ramp.mp4", frames))
    graph.wait_until(lambda: len(images) >= 4)
    assert {round(image.data[0] / 40) for image in images} == {0}

    graph.node.destroy_publisher(list(graph.node.publishers)[-1])
    publish_status(graph, signing=is_signing)
    graph.wait_until(lambda: camera.poll() is not None)
    indices = [round(image.data[0] / 40) for image in images]
    assert (camera.returncode, sorted(indices), indices[-1]) == (0, indices, 4)
    stamps_s = [get_header_stamp_s(image.header) for image in images]
    assert min(np.diff(stamps_s)) > 0
    freeze_s = stamps_s[-1] - stamps_s[indices.index(4)]
    assert (freeze_s > MAX_FREEZE_S / 2, freeze_s > 10 * FRAME_PERIOD_S) == (is_signing, True)


def test_the_live_simulated_signer_follows_sim_text_and_survives_bad_text(graph):
    images = graph.collect_messages(Image, "image")
    publish_status(graph)
    graph.start_node("camera", source="sim-live")
    graph.wait_until(lambda: images)
    for text in ("名前", "<leave>"):
        graph.publish_text(topics.SIM_TEXT, text)

    def is_empty(image):
        return np.ptp(decode_image_message(image)[240], axis=0).max() < 20

    graph.wait_until(lambda: is_empty(images[-1]))
    assert not is_empty(images[0])
    assert "名" in graph.read_log("camera")
