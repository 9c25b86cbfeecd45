"""Failures of the camera and of single nodes, with the tracker and the recognizer over DDS."""

import signal
from contextlib import closing

import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import String

from support.node_harness import TIMEOUT_S, NodeHarness


def trim_rests(frames):
    """Return `frames` at 10 fps, with shorter rests."""
    return [(rgb, stamp_s - frames[18].stamp_s) for rgb, stamp_s in frames[18:-18:3]]


def wait_for_keypoints_at_recognizer(pipeline, camera, rest_rgb):
    """Publish `rest_rgb` until a restarted node and its peer have discovered each other."""

    def has_keypoints():
        pipeline.play_frames(camera, [(rest_rgb, 0)])
        return float(pipeline.get_status("recognizer").get("rate_hz", 0)) > 0

    pipeline.wait_until(lambda: pipeline.get_status("recognizer").get("rate_hz") == "0.0")
    pipeline.wait_until(has_keypoints)
    pipeline.wait_until(
        lambda: pipeline.node.count_publishers(f"{pipeline.namespace}/sign_text") == 1
    )


@pytest.fixture(scope="module")
def shared_pipeline(tmp_path_factory):
    """Both nodes under a simulated time that never advances."""
    with closing(NodeHarness()) as graph, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        graph.start_pipeline("-p", "use_sim_time:=true")
        yield graph


@pytest.fixture
def pipeline(shared_pipeline):
    with shared_pipeline.isolate_test():
        yield shared_pipeline


def test_camera_that_dies_during_a_sign_leaves_no_stale_text(pipeline, please, simulate_frames):
    pipeline.play_frames(camera := pipeline.create_camera(), please[: len(please) * 3 // 5 : 3])
    pipeline.node.destroy_publisher(camera)
    pipeline.clear_statuses()
    pipeline.wait_until(lambda: "no frames" in pipeline.get_status("tracker").get("message", ""))
    pipeline.skip_time(2)
    pipeline.play_frames(pipeline.create_camera(), simulate_frames("no")[::3])
    pipeline.wait_until(lambda: pipeline.words)
    assert pipeline.words == ["no"]


def test_looping_zero_and_constant_stamps_give_the_word(pipeline, please):
    camera, frames = pipeline.create_camera(), trim_rests(please)
    for count in (1, 2):
        pipeline.play_frames(camera, frames, lambda time_s: 20 + time_s)
        pipeline.wait_until(lambda count=count: len(pipeline.words) >= count)
    for count, stamp_s in ((3, 0), (4, 50)):
        pipeline.publish_frames(camera, frames, lambda _, stamp_s=stamp_s: stamp_s)
        pipeline.wait_until(lambda count=count: len(pipeline.words) >= count)
    assert pipeline.words == ["please"] * 4
    assert pipeline.read_log("tracker").count("the receive times are used") == 1


def test_either_node_can_restart_alone(pipeline, please):
    camera = pipeline.create_camera()
    for count, name in enumerate(("tracker", "recognizer"), start=1):
        pipeline.processes[name].send_signal(signal.SIGTERM)
        pipeline.processes[name].wait(TIMEOUT_S)
        pipeline.clear_statuses()
        pipeline.start_node(name)
        pipeline.wait_until(lambda name=name: pipeline.get_status(name))
        pipeline.wait_until(lambda: pipeline.get_status("tracker").get("reliability") == "reliable")
        wait_for_keypoints_at_recognizer(pipeline, camera, please[0].rgb)
        pipeline.play_frames(camera, trim_rests(please))
        pipeline.wait_until(lambda count=count: len(pipeline.words) >= count)
    assert pipeline.words == ["please", "please"]


def test_two_namespaces_keep_their_words_apart(pipeline, graph, simulate_frames):
    events = graph.collect_messages(String, "sign_events")
    graph.start_pipeline()
    for harness, word in ((pipeline, "yes"), (graph, "sorry")):
        harness.play_frames(harness.create_camera(), trim_rests(simulate_frames(word)))
    pipeline.wait_until(lambda: pipeline.words)
    graph.wait_until(lambda: graph.words and events)
    assert (pipeline.words, graph.words, len(events)) == (["yes"], ["sorry"], 1)
