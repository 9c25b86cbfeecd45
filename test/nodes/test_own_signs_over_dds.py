"""Recording, teaching and recognising a user's own signs, through real node processes."""

import json

import pytest

pytest.importorskip("rclpy")

from rosbags.highlevel import AnyReader
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String
from std_srvs.srv import Trigger

from sign_perception.datasets.takes import list_takes, read_takes
from sign_perception.sources.selection import open_source
from support.takes import run_cli, run_cli_process, track_simulated_signer


def start_recorder(graph, dataset, **parameters):
    graph.start_node("recorder", dataset=dataset, signer="ana", **parameters)
    graph.wait_until(lambda: graph.get_status("recorder").get("reliability") == "reliable")


def call_recorder(graph, service):
    return graph.call_service(Trigger, f"recorder/{service}")


def record_take(graph, label, play_messages):
    assert graph.set_parameters("recorder", label=label).successful
    assert call_recorder(graph, "start").success
    play_messages()
    graph.clear_statuses()  # A report with a rate of 0 follows the last message.
    graph.wait_until(lambda: graph.get_status("recorder").get("rate_hz") == "0.0")
    return call_recorder(graph, "stop")


def test_recorded_and_taught_sign_is_published_under_its_new_label(graph, tmp_path, please, capsys):
    graph.start_node("tracker")
    camera, dataset = graph.create_camera(), tmp_path / "dataset"
    start_recorder(graph, dataset)
    infos = graph.node.create_publisher(CameraInfo, "camera_info", 1)
    graph.node.create_timer(0.1, lambda: infos.publish(CameraInfo(distortion_model="plumb_bob")))
    response = record_take(graph, "Por favor", lambda: graph.play_frames(camera, please))
    assert response.message.startswith(f"saved {len(please)} frames")
    assert "WARNING" not in response.message
    (take,) = read_takes(dataset)
    frame_pairs = zip(open_source(str(take.path)).frames, please, strict=True)
    assert all((stored.rgb == published.rgb).all() for stored, published in frame_pairs)
    with AnyReader([take.path]) as bag:
        (connection, _, payload), *_ = bag.messages(bag.topics[infos.topic_name].connections)
        assert bag.deserialize(payload, connection.msgtype).distortion_model == "plumb_bob"

    model = tmp_path / "model"
    assert run_cli(capsys, "teach", "--language", "ssp", "--out", model, dataset)[0] == 0
    graph.start_node("recognizer", model=model)
    graph.wait_until(lambda: graph.get_status("recognizer"))
    graph.play_observations(track_simulated_signer("yes"))
    graph.play_observations(track_simulated_signer("please"))
    graph.wait_until(lambda: graph.words)
    assert graph.words == ["por favor"]


def test_recorder_refuses_invalid_requests_and_survives_a_kill(graph, tmp_path):
    observations = track_simulated_signer("please")
    start_recorder(graph, tmp_path, keypoints_only=True)
    assert "label is empty" in call_recorder(graph, "start").message
    assert "\"'no'\"" in graph.set_parameters("recorder", label=False).reason
    assert "no frame arrived" in record_take(graph, "a", lambda: None).message
    nobody = [(None, stamp_s) for _, stamp_s in observations[:10]]
    response = record_take(graph, "nobody", lambda: graph.play_observations(nobody))
    assert "WARNING: no hands are seen" in response.message
    assert not call_recorder(graph, "discard").success
    assert [call_recorder(graph, "start").success for _ in range(2)] == [True, False]
    graph.play_observations(observations[:5])
    assert call_recorder(graph, "discard").success

    assert call_recorder(graph, "start").success
    while sum(path.stat().st_size for path in tmp_path.glob(".unfinished/*/*.mcap")) < 40_000:
        graph.play_observations(observations[40:50])
    graph.processes["recorder"].kill()
    graph.processes["recorder"].wait()
    graph.start_node("recorder", dataset=tmp_path)
    graph.wait_until(lambda: len(list_takes(tmp_path)) == 2)
    assert [take.status for take in read_takes(tmp_path)] == ["", "recovered"]
    with AnyReader([read_takes(tmp_path)[1].path]) as bag:
        type_names = {connection.msgtype.rpartition("/")[2] for connection in bag.connections}
        assert (type_names, bag.message_count > 15) == ({"PointCloud2", "CameraInfo"}, True)


def test_sign_taught_live_is_recognised_at_once_and_after_a_restart(graph):
    observations = track_simulated_signer("please")
    recognizer = graph.start_node("recognizer", language="ssp")  # It has no sign to conflict with.
    events = graph.collect_messages(String, "sign_events")
    letters = graph.collect_messages(String, "sign_letters")
    graph.wait_until(lambda: graph.get_status("recognizer"))
    graph.publish_text("sign_perception/teach", "Gracias")
    # Two topics have no common order, and the whole sign is published in one burst.
    graph.wait_until(lambda: "the next sign is saved" in graph.read_log("recognizer"))
    graph.play_observations(observations)
    graph.wait_until(lambda: events)
    decoded_events = [json.loads(message.data) for message in events]
    assert [(event["kind"], event["text"]) for event in decoded_events] == [("taught", "gracias")]
    assert not graph.words + letters
    graph.play_observations(observations)
    graph.wait_until(lambda: graph.words)

    recognizer.terminate()
    recognizer.wait()
    graph.start_node("recognizer", language="ssp")
    graph.wait_until(lambda: graph.get_status("recognizer").get("taught") == "0")
    graph.play_observations(observations)
    graph.wait_until(lambda: len(graph.words) == 2)
    assert graph.words == ["gracias"] * 2


def test_guided_session_records_from_a_topic(graph, tmp_path, capsys):
    graph.start_node("camera", source="sim:please", loop=True)
    result = run_cli_process(
        *("record", tmp_path, "--labels", "hola", "--signer", "ana", "--takes", "1"),
        *("--image-topic", f"{graph.namespace}/image"),
        *("--other-hand", "0", "--countdown", "0.1", "--review", "0"),
    )
    assert result.returncode == 0, result.stderr
    (take,) = (take for take in read_takes(tmp_path) if not take.is_excluded)
    assert run_cli(capsys, "recognize", take.path)[1].endswith("\tplease\n")
