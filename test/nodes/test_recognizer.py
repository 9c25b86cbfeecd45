"""One recognizer process, which is given keypoints and questions over DDS."""

import itertools
import json
import signal
import sys
from contextlib import closing

import pytest

pytest.importorskip("rclpy")

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger

from sign_perception.core import settings, topics
from sign_perception.nodes.client import DialogueClient
from sign_perception.nodes.recognizer_io.keypoint_feed import BATCH_AFTER_S
from sign_perception.nodes.support.latched import StatePublisher
from support.arbitrary_text import given_arbitrary_text
from support.node_harness import NodeHarness
from support.visitor import add_stamps, leave_room, sign_text, stand_still

DEFAULTS = {setting.name: setting.default for setting in settings.RECOGNIZER if setting.live}


class RecognizerProbe:
    def __init__(self, graph):
        self.graph = graph
        self.answers = graph.collect_messages(String, topics.ANSWER)
        self.events = graph.collect_messages(String, topics.EVENTS)
        self.prompts = graph.collect_messages(String, topics.PROMPT)
        self.states = {
            topic: graph.collect_messages(String, topic, latched=True)
            for topic in (topics.STATUS, topics.QUESTION, topics.TAUGHT)
        }
        self.client = DialogueClient(graph.node)

    def get_state(self, topic):
        """Return the latest JSON object on a transient local topic."""
        return json.loads(self.states[topic][-1].data or "{}") if self.states[topic] else {}

    def ask(self, question_id, **fields):
        self.graph.publish_text(topics.ASK, json.dumps({"id": question_id, **fields}))

    def open_question(self, question_id, **fields):
        self.ask(question_id, timeout_s=600, **fields)
        self.graph.wait_until(lambda: self.get_state(topics.QUESTION).get("id") == question_id)

    def play(self, observations):
        self.graph.play_observations(add_stamps(observations))

    def take_json(self, messages, count=1):
        self.graph.wait_until(lambda: len(messages) >= count)
        results = [json.loads(message.data) for message in messages]
        messages.clear()
        return results

    def wait_for_result(self, future):
        self.graph.wait_until(future.done)
        return future.result()


@pytest.fixture(scope="module")
def shared_probe(tmp_path_factory):
    with closing(NodeHarness()) as graph, pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        probe = RecognizerProbe(graph)
        graph.start_node("recognizer")
        graph.wait_until(lambda: graph.get_status("recognizer") and probe.states[topics.STATUS])
        yield probe


@pytest.fixture
def probe(shared_probe):
    """The shared recognizer with its default settings and a visitor in view."""
    assert shared_probe.graph.set_parameters("recognizer", **DEFAULTS).successful
    shared_probe.play(leave_room(2) + stand_still(1))
    shared_probe.ask("barrier", timeout_s=0.01)
    shared_probe.graph.wait_until(lambda: any("barrier" in m.data for m in shared_probe.answers))
    shared_probe.answers.clear()
    shared_probe.events.clear()
    return shared_probe


def test_a_question_is_shown_and_answered_with_the_documented_fields(probe):
    probe.open_question("q", prompt="¿Sí?", choices=["Yes, please", "No"])
    assert probe.get_state(topics.QUESTION)["choices"] == ["Yes, please", "No"]
    assert 0 < probe.get_state(topics.QUESTION)["remaining_s"] <= 600
    probe.play(sign_text("yes"))
    (answer,) = probe.take_json(probe.answers)
    assert answer.pop("alternatives")[0] == ["Yes, please", answer.pop("confidence")]
    expected = {"status": "answered", "text": "Yes, please", "by": "sign", "signer_id": 1}
    assert answer == {"id": "q", **expected, "reason": ""}
    probe.graph.wait_until(lambda: [m.data for m in probe.prompts[-2:]] == ["¿Sí?", ""])
    probe.graph.wait_until(lambda: not probe.get_state(topics.QUESTION))


def test_a_touch_answers_the_open_question(probe):
    probe.open_question("q", mode="letters")
    probe.graph.publish_text(topics.TOUCH, json.dumps({"id": "q", "text": "Zoë"}))
    (answer,) = probe.take_json(probe.answers)
    assert (answer["text"], answer["by"]) == ("Zoë", "touch")


def test_each_question_of_a_burst_gets_exactly_one_answer(probe):
    for index in range(300):
        probe.ask(f"q{index}", choices=["yes", "no"], timeout_s=0.2 if index % 7 else -1)
    answers = probe.take_json(probe.answers, 300)
    assert sorted(answer["id"] for answer in answers) == sorted(f"q{i}" for i in range(300))
    assert {answer["status"] for answer in answers} == {"cancelled", "invalid", "timeout"}


def test_the_client_reports_arrival_answer_departure_and_the_loss_of_the_camera(probe):
    client = probe.client
    probe.graph.wait_until(lambda: client.status.framing == "no_camera")
    assert probe.wait_for_result(client.wait_for_signer(0.1)) is None
    arrival = client.wait_for_signer()
    probe.play(stand_still(1, signer_id=5))
    assert (visitor := probe.wait_for_result(arrival)).signer_id == 5
    answer = client.ask("Your name?", ["Léo", "Marco"], timeout_s=600)
    probe.graph.wait_until(lambda: probe.get_state(topics.QUESTION))
    probe.play(sign_text("leo", signer_id=5) + stand_still(1, signer_id=5) + leave_room(2))
    assert (probe.wait_for_result(answer).text, answer.result().by) == ("Léo", "spelled")
    assert probe.wait_for_result(client.wait_for_departure(visitor))
    assert client.ask("?", choices="yes,no").result().status == "invalid"


def test_cancelling_a_future_withdraws_its_question(probe):
    probe.client.ask("Anyone?", timeout_s=600).cancel()
    assert [answer["status"] for answer in probe.take_json(probe.answers)] == ["cancelled"]


def test_a_client_without_a_recognizer_times_out(graph):
    future = DialogueClient(graph.node).ask("Anyone?", timeout_s=0.1)
    graph.wait_until(future.done)
    assert (future.result().status, future.result().reason) == ("timeout", "no_recognizer")


def test_settings_change_on_the_running_node(probe, tmp_path):
    def set_parameters(**values):
        return probe.graph.set_parameters("recognizer", **values)

    def recognize_text(text):
        probe.play(sign_text(text) + stand_still(2))
        probe.graph.wait_until(lambda: any('"kind": "letter"' not in m.data for m in probe.events))
        return probe.take_json(probe.events)[-1]

    assert "nearest: please" in set_parameters(vocabulary="plese").reason
    assert "auto, words, letters" in set_parameters(mode="all").reason
    assert "\"'no'\"" in set_parameters(vocabulary=False).reason
    assert "No such file" in set_parameters(expected_words="@~names.txt").reason
    (tmp_path / "note.txt").write_text("Private Note 123\n")
    assert "private" not in set_parameters(vocabulary=f"@{tmp_path}/note.txt").reason.lower()
    assert "unconfigured" in set_parameters(teaching=False).reason
    assert set_parameters(vocabulary=["yes", "no"], mode="words").successful
    assert recognize_text("sorry")["kind"] == "rejected"
    assert set_parameters(vocabulary="").successful
    assert recognize_text("sorry")["text"] == "sorry"
    assert set_parameters(threshold=1.0, word_pause_s=2).successful
    assert recognize_text("sorry")["reason"] == "low_confidence"
    assert set_parameters(mode="letters", threshold=0, expected_words=["Ruiz, Ana"]).successful
    assert recognize_text("ruiz")["matched"] == "Ruiz, Ana"
    assert not set_parameters(language="ssp", mode="words").successful
    assert set_parameters(language="ssp", mode="auto").successful
    assert "30 letters" in probe.graph.read_log("recognizer").rpartition("publishing")[2]


def test_a_sign_is_taught_listed_and_removed_and_a_model_brings_its_language(probe):
    graph = probe.graph
    assert graph.set_parameters("recognizer", language="ssp").successful
    for count, text in enumerate(("sorry", "yes"), start=1):
        graph.publish_text(topics.TEACH, "Perdón")
        graph.wait_until(
            lambda count=count: graph.read_log("recognizer").count("saved as") == count
        )
        probe.play(sign_text(text))
        graph.wait_until(lambda count=count: probe.get_state(topics.TAUGHT) == {"perdón": count})
    directory = graph.read_log("recognizer").rpartition('"Perdón" in ')[2].splitlines()[0]
    assert graph.set_parameters("recognizer", language="ase").successful
    graph.wait_until(lambda: probe.get_state(topics.TAUGHT) == {})
    assert graph.set_parameters("recognizer", model=directory).successful
    graph.wait_until(lambda: graph.get_parameter("recognizer", "language") == "ssp")
    graph.wait_until(lambda: probe.get_state(topics.TAUGHT) == {"perdón": 2})
    assert graph.call_service(Trigger, topics.UNDO).success
    graph.wait_until(lambda: probe.get_state(topics.TAUGHT) == {"perdón": 1})
    graph.publish_text(topics.FORGET, "perdón")
    graph.wait_until(lambda: probe.get_state(topics.TAUGHT) == {})
    assert not graph.call_service(Trigger, topics.UNDO).success


def test_a_sign_that_follows_a_long_empty_room_is_recognised(probe):
    for _ in range(round(BATCH_AFTER_S / 0.1) + 3):
        probe.play(leave_room(0.2))
        probe.graph.spin_for(0.1)
    probe.graph.wait_until(lambda: probe.get_state(topics.STATUS)["framing"] == "nobody")
    probe.play(sign_text("yes"))
    assert [event["text"] for event in probe.take_json(probe.events)] == ["yes"]


def test_the_trackers_state_and_bad_keypoints_are_reported(probe):
    graph, state = probe.graph, StatePublisher(probe.graph.node, topics.TRACKER_STATE)
    graph.wait_until(lambda: graph.get_status("recognizer")["level"] == DiagnosticStatus.WARN)
    state.publish_text('{"enabled": false}')
    graph.wait_until(lambda: graph.get_status("recognizer")["tracker_enabled"] == "False")
    assert graph.get_status("recognizer")["level"] == DiagnosticStatus.OK
    state.publish_text('{"too_dark": true}')
    graph.wait_until(lambda: graph.get_status("recognizer")["tracker_enabled"] == "True")
    probe.play(leave_room(1))
    graph.wait_until(lambda: any("too_dark" in m.data for m in probe.states[topics.STATUS]))
    state.publish_text("{}")
    publisher = graph.node.create_publisher(PointCloud2, topics.KEYPOINTS, 1)
    graph.wait_until(publisher.get_subscription_count)
    publisher.publish(PointCloud2(data=b"123"))
    graph.wait_until(lambda: graph.get_status("recognizer")["level"] == DiagnosticStatus.ERROR)


@given_arbitrary_text
def test_no_string_on_a_parameter_or_a_topic_ends_the_node(probe, text):
    graph = probe.graph
    for name, default in DEFAULTS.items():
        for value in (text, [text]):
            result = graph.set_parameters("recognizer", **{name: value})
            assert "internal error" not in result.reason
            assert result.successful or result.reason
            if result.successful:
                assert graph.set_parameters("recognizer", **{name: default}).successful
    for topic in (topics.TOUCH, topics.TEACH, topics.FORGET, topics.ASK):
        graph.publish_text(topic, text)
    graph.publish_text(topics.TEACH, "")
    probe.ask("last", timeout_s=0.01)
    assert len(probe.take_json(probe.answers, 2)) == 2
    log = graph.read_log("recognizer")
    assert "Traceback" not in log
    assert "internal error" not in log


def test_a_lifecycle_manager_controls_the_node_and_every_question_is_answered(graph):
    probe = RecognizerProbe(graph)
    process = graph.start_node("recognizer", autostart=False, vocabulary="notaword")
    graph.wait_until(lambda: graph.get_status("recognizer").get("state") == "unconfigured")
    assert not graph.change_state("recognizer", "activate")
    assert not graph.change_state("recognizer", "configure")
    graph.wait_until(lambda: "notaword" in graph.get_status("recognizer")["message"])
    assert graph.set_parameters("recognizer", vocabulary="", teaching=False).successful
    assert graph.change_state("recognizer", "configure")
    probe.ask("inactive")
    assert [answer["status"] for answer in probe.take_json(probe.answers)] == ["cancelled"]

    assert graph.change_state("recognizer", "activate")
    probe.open_question("deactivated", mode="letters")
    assert graph.change_state("recognizer", "deactivate")
    assert [answer["status"] for answer in probe.take_json(probe.answers)] == ["cancelled"]
    keypoints_topic = graph.node.resolve_topic_name(topics.KEYPOINTS)
    graph.wait_until(lambda: not graph.node.count_subscribers(keypoints_topic))

    for transition in ("cleanup", "configure", "activate"):
        assert graph.change_state("recognizer", transition)
    assert graph.get_state("recognizer") == "active"
    graph.publish_text(topics.TEACH, "hola")
    graph.wait_until(lambda: "teaching" in graph.read_log("recognizer").splitlines()[-1])
    probe.play(sign_text("sorry"))
    assert probe.take_json(probe.events)[0]["text"] == "sorry"
    probe.open_question("terminated")
    process.send_signal(signal.SIGTERM)
    assert [answer["status"] for answer in probe.take_json(probe.answers)] == ["cancelled"]
    assert process.wait() == 0


CROPS_MODEL_SCRIPT = """
from sign_perception.nodes.recognizer import main
from sign_perception.recognition.model_set import ModelSet
ModelSet.needs_crops = property(lambda models: models.mode == "words")
main()
"""


def test_timeouts_follow_simulated_time_and_the_crops_subscription_follows_the_mode(graph):
    probe, clock = RecognizerProbe(graph), graph.node.create_publisher(Clock, "clock", 10)
    arguments = ["-p", "use_sim_time:=true", "-r", f"/clock:={graph.namespace}/clock"]
    arguments += ["-r", f"__ns:={graph.namespace}"]
    graph.start_process(
        "recognizer", [sys.executable, "-c", CROPS_MODEL_SCRIPT, "--ros-args", *arguments]
    )
    graph.wait_until(lambda: graph.get_status("recognizer") and probe.states[topics.STATUS])
    probe.open_question("q")
    graph.publish_text(topics.TEACH, "coffee")
    graph.wait_until(lambda: "coffee" in graph.read_log("recognizer"))
    times_s = itertools.count(100, 100)
    graph.node.create_timer(0.15, lambda: clock.publish(Clock(clock=Time(sec=next(times_s)))))
    assert probe.take_json(probe.events)[0]["reason"] == "timeout"
    assert probe.take_json(probe.answers)[0]["reason"] == "no_camera"

    crops_topic = graph.node.resolve_topic_name(topics.CROPS)
    assert graph.node.count_subscribers(crops_topic) == 0
    assert graph.set_parameters("recognizer", mode="words").successful
    graph.wait_until(lambda: graph.node.count_subscribers(crops_topic) == 1)
