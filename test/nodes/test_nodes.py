"""The tracker, recognizer and camera processes together, over DDS."""

import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from rcl_interfaces.srv import DescribeParameters
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import Float32MultiArray, String
from std_srvs.srv import SetBool, Trigger

from sign_perception.core import settings, topics
from sign_perception.datasets.takes import read_takes
from sign_perception.nodes.support import transport
from sign_perception.nodes.support.latched import LATCHED_QOS
from sign_perception.nodes.support.messages import parse_keypoints_message
from sign_perception.sources.images import decode_image_message
from sign_perception.sources.video import open_video
from support.arbitrary_text import given_arbitrary_text
from support.node_harness import TIMEOUT_S, NodeHarness

CONFIG_DIRECTORY = Path(__file__).parents[2] / "config"


@pytest.fixture(scope="module")
def shared_pipeline(tmp_path_factory):
    with closing(NodeHarness()) as graph, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        graph.start_pipeline()
        yield graph


@pytest.fixture
def pipeline(shared_pipeline):
    """A tracker and a recognizer that the tests of this module share."""
    with shared_pipeline.isolate_test():
        yield shared_pipeline


def test_a_sign_reaches_every_topic_with_the_frames_header(pipeline, please):
    events = pipeline.collect_messages(String, topics.EVENTS)
    clouds = pipeline.collect_messages(PointCloud2, topics.KEYPOINTS)
    triangles = pipeline.collect_messages(Float32MultiArray, topics.TRIANGLE)
    skeletons = pipeline.collect_messages(Image, topics.SKELETON)
    annotated = pipeline.collect_messages(Image, topics.ANNOTATED)
    sign_count = int(pipeline.get_status("recognizer")["signs"])
    camera = pipeline.create_camera()
    headers = pipeline.play_frames(camera, please[::2])
    pipeline.wait_until(lambda: int(pipeline.get_status("recognizer")["signs"]) == sign_count + 1)
    headers += pipeline.play_frames(camera, please[-3:])
    pipeline.wait_until(lambda: annotated[-1].header == headers[-1])

    assert pipeline.words == ["please"]
    assert f"{pipeline.namespace}/sign_text" in pipeline.read_log("recognizer")
    event = json.loads(events[0].data)
    assert (event["source"], event["kind"], event["text"]) == ("eye", "sign", "please")
    assert headers[0].stamp.sec < event["start"] < event["end"] < headers[-1].stamp.sec + 1
    assert all(message.header in headers for message in clouds + skeletons + annotated)
    assert parse_keypoints_message(clouds[len(clouds) // 2], 0).right_hand.shape == (21, 3)
    assert np.isfinite([triangle.data for triangle in triangles]).all()
    assert len(triangles[0].data) == 13

    skeleton = decode_image_message(skeletons[0])
    assert skeleton.shape == (240, 320, 3)
    red_x, blue_x = (np.nonzero(skeleton[..., channel])[1].mean() for channel in (0, 2))
    assert blue_x < 160 < red_x  # The signer's left side is on the right of the image.
    corners = [decode_image_message(message)[5, 5].max() for message in annotated]
    assert min(corners) < 100 < corners[0]  # The caption has a dark background.


def test_the_tracker_follows_a_camera_that_returns_with_another_qos(
    pipeline, please, simulate_frames
):
    if int(transport.KERNEL_LIMIT_PATH.read_text()) < transport.MIN_BUFFER_BYTES:
        pytest.skip("net.core.rmem_max is too small for best-effort VGA images")
    pipeline.play_frames(camera := pipeline.create_camera(), please[::3])
    pipeline.node.destroy_publisher(camera)
    pipeline.play_frames(pipeline.create_camera(reliable=False), simulate_frames("no")[::2])
    pipeline.wait_until(lambda: len(pipeline.words) == 2)
    assert pipeline.words == ["please", "no"]
    assert pipeline.get_status("tracker")["frames_lost_in_transport"] == "0"


def test_under_overload_the_newest_frame_is_tracked_and_drops_are_counted(pipeline, please):
    clouds = pipeline.collect_messages(PointCloud2, topics.KEYPOINTS)
    camera = pipeline.create_camera()
    pipeline.wait_until(lambda: pipeline.play_frames(camera, please[:1]) and clouds)
    clouds.clear()
    drop_count = int(pipeline.get_status("tracker")["frames_dropped"])
    frames = [(please[0].rgb, index / 30) for index in range(60)]
    headers = pipeline.publish_frames(camera, frames, is_paced=False)
    pipeline.wait_until(lambda: clouds and clouds[-1].header == headers[-1])
    assert len(clouds) < len(headers)
    pipeline.wait_until(lambda: int(pipeline.get_status("tracker")["frames_dropped"]) > drop_count)


def test_the_enable_service_stops_and_resumes_tracking(pipeline, please):
    clouds = pipeline.collect_messages(PointCloud2, topics.KEYPOINTS)
    camera = pipeline.create_camera()
    assert pipeline.call_service(SetBool, "tracker/enable", data=False).success
    pipeline.wait_until(lambda: camera.get_subscription_count() == 0)
    pipeline.publish_frames(camera, please[:5])
    assert pipeline.call_service(SetBool, "tracker/enable", data=True).success
    pipeline.wait_until(camera.get_subscription_count)
    headers = pipeline.play_frames(camera, please[:5])
    pipeline.wait_until(lambda: clouds)
    assert all(cloud.header in headers for cloud in clouds)


def test_detections_have_scores_and_stable_ids(pipeline, please):
    messages = pytest.importorskip("vision_msgs.msg")
    arrays = pipeline.collect_messages(messages.Detection2DArray, topics.DETECTIONS)
    headers = pipeline.play_frames(pipeline.create_camera(), please[:70:3])
    pipeline.wait_until(lambda: arrays and arrays[-1].header == headers[-1])
    face, hand = arrays[-1].detections
    assert {array.detections[0].id for array in arrays} == {face.id}
    assert (face.id[-5:], hand.id) == ("/face", face.id.replace("face", "right_hand"))
    assert hand.results[0].hypothesis.class_id == "right_hand"
    assert hand.results[0].hypothesis.score > 0.5
    assert face.bbox.center.position.x == pytest.approx(320, abs=15)


def test_parameters_are_described(pipeline):
    names = [setting.name for setting in settings.RECOGNIZER]
    service = "recognizer/describe_parameters"
    descriptors = pipeline.call_service(DescribeParameters, service, names=names).descriptors
    expected = [setting.description for setting in settings.RECOGNIZER]
    assert [descriptor.description for descriptor in descriptors] == expected


@pytest.mark.data
def test_real_webcam_clips_are_published_on_sign_text(pipeline, data):
    camera, takes = pipeline.create_camera(), read_takes(data / "asl_webcam_video")
    events = pipeline.collect_messages(String, topics.EVENTS)
    end_times_s = []
    for take in takes:
        frames = list(open_video(take.path).frames)[::2]
        frames += [(frames[-1].rgb, frames[-1].stamp_s + step / 10) for step in range(1, 8)]
        pipeline.skip_time(2.0)
        end_times_s.append(pipeline.play_frames(camera, frames)[-1].stamp.sec + 1)
    pipeline.wait_until(lambda: pipeline.get_status("recognizer")["rate_hz"] == "0.0")
    words = [[] for _ in takes]
    for event in (json.loads(message.data) for message in events):
        if event["kind"] in ("sign", "spelled"):
            words[np.searchsorted(end_times_s, event["start"])].append(event["text"])
    assert [word for take_words in words for word in take_words] == pipeline.words
    assert sum(words[index] == [take.label] for index, take in enumerate(takes)) >= 8, words


def test_a_camera_that_starts_first_plays_compressed_letters_on_a_remapped_topic(graph):
    letters = graph.collect_messages(String, topics.LETTERS)
    camera = graph.start_node(
        "camera", source="sim:iñig", language="ssp", image_topic="front", compressed=True
    )
    graph.wait_until(lambda: "playing" in graph.read_log("camera"))
    graph.start_node("recognizer", language="ssp", expected_words="Muñoz,Íñigo")
    graph.start_node("tracker", "-r", "image:=front", compressed=True)
    graph.wait_until(lambda: graph.words and camera.poll() is not None)
    assert ([letter.data for letter in letters], graph.words) == ([*"iñig"], ["iñigo"])
    assert camera.returncode == 0


@pytest.mark.parametrize(
    ("signal_number", "config_name", "topic"),
    [
        (signal.SIGINT, "pepper", "/camera/front/image_raw"),
        (signal.SIGTERM, "usb_webcam", "/image_raw"),
    ],
)
def test_a_config_file_sets_the_topic_and_a_signal_ends_each_busy_node(
    graph, signal_number, config_name, topic
):
    graph.start_node("camera", source="sim", loop=True, image_topic=topic)
    graph.start_node("dialogue")
    graph.start_pipeline("--params-file", str(CONFIG_DIRECTORY / f"{config_name}.yaml"))
    graph.wait_until(lambda: "Who are you visiting?" in graph.read_log("dialogue"))
    for process in graph.processes.values():
        process.send_signal(signal_number)
    for name, process in graph.processes.items():
        assert process.wait(TIMEOUT_S) == 0
        assert "Traceback" not in graph.read_log(name)


def test_no_string_on_a_parameter_or_a_topic_ends_another_node(graph, tmp_path):
    """test_recognizer.py has the same test for the recognizer."""
    graph.start_node("tracker")
    graph.start_node("recorder", dataset=tmp_path)
    graph.start_node("camera", source="sim-live", image_topic="unread")
    graph.start_node("dialogue")
    images = graph.collect_messages(Image, topics.ANNOTATED)
    camera, frames = graph.create_camera(), [(np.full((120, 160, 3), 128, np.uint8), 0.0)]
    status_publisher = graph.node.create_publisher(String, topics.STATUS, LATCHED_QOS)

    @given_arbitrary_text
    def send_text(text):
        for topic in (topics.PROMPT, topics.EVENTS, topics.SIM_TEXT, topics.ANSWER):
            graph.publish_text(topic, text)
        status_publisher.publish(String(data=text))
        for setting in settings.TAKE:
            result = graph.set_parameters("recorder", **{setting.name: text})
            assert "internal error" not in result.reason
        for service in ("start", "discard"):
            graph.call_service(Trigger, f"recorder/{service}")
        graph.play_frames(camera, frames)

    send_text()
    assert images
    for name, process in graph.processes.items():
        assert process.poll() is None
        assert "Traceback" not in graph.read_log(name)


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("recognizer", {"vocabulary": "yes,nope"}, '"nope"'),
        ("recognizer", {"vocabulary": "no"}, "quote it"),
        ("recognizer", {"model": "caf\udce9"}, "invalid ROS arguments"),
        ("camera", {"source": 999}, "webcam 999"),
        ("camera", {}, "source"),
        ("tracker", {"image_topic": "[a"}, "Couldn't parse"),
        ("tracker", {"image_topic": "my camera"}, "image_topic"),
        ("dialogue", {"staff": "'@absent.txt'"}, "No such file"),
        ("speech_bridge", {"voice": "a__b"}, "voice"),
    ],
)
def test_a_bad_parameter_ends_the_node_with_its_cause(graph, name, parameters, cause):
    assert graph.start_node(name, **parameters).wait(TIMEOUT_S) == 1
    assert cause in graph.read_log(name)
    assert "Traceback" not in graph.read_log(name)


@pytest.mark.parametrize(
    ("name", "module"),
    [("tracker", "ai_edge_litert"), ("recognizer", "ai_edge_litert"), ("camera", "rclpy")],
)
def test_a_missing_dependency_names_the_interpreter_and_doctor(tmp_path, name, module):
    (tmp_path / f"{module}.py").write_text(f"raise ModuleNotFoundError('No module {module}')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    command = [sys.executable, "-m", f"sign_perception.nodes.{name}"]
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=TIMEOUT_S
    )
    assert result.returncode == 1
    assert all(text in result.stderr for text in (module, sys.executable, "doctor"))
    assert "Traceback" not in result.stderr
