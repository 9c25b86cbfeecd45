"""The screen node with the real tracker and recognizer."""

import json
import re
from contextlib import closing

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import String

from sign_perception.core import topics
from support.screen import send_request


def start_screen(graph):
    """Start the node on a free port, and return the URL of the visitor's page."""
    graph.start_node("screen", screen_port=0)
    graph.wait_until(lambda: "/operator" in graph.read_log("screen"))
    return re.search(r"http://\S+", graph.read_log("screen"))[0]


def test_a_question_is_shown_and_answered_and_pictures_flow_only_on_demand(graph):
    answers = graph.collect_messages(String, topics.ANSWER)
    graph.start_pipeline()
    url = start_screen(graph)
    preview_topic = f"{graph.namespace}/{topics.PREVIEW}"

    def get_state(path="/state"):
        return json.loads(send_request(url, path)[1])

    def wait_for_picture(path):
        jpegs = []
        graph.wait_until(lambda: jpegs.append(send_request(url, path)[1]) or jpegs[-1])
        return cv2.imdecode(np.frombuffer(jpegs[-1], np.uint8), cv2.IMREAD_COLOR)

    graph.wait_until(lambda: get_state()["status"])
    question = {"id": "q1", "prompt": "Who?", "choices": ["Marco", "Fátima"], "timeout_s": 600}
    graph.publish_text(topics.ASK, json.dumps(question))
    graph.wait_until(lambda: get_state()["question"])
    assert graph.node.count_subscribers(preview_topic) == 0
    path = f"/answer?question={get_state()['question']['key']}"
    graph.wait_until(lambda: send_request(url, path, {"choice": 1})[0] == 204)
    graph.wait_until(lambda: answers)
    assert json.loads(answers[0].data).items() >= {"text": "Fátima", "by": "touch"}.items()

    graph.start_node("camera", source="sim-live")
    for path in ("/picture", "/operator/picture"):
        assert wait_for_picture(path).shape == (480, 640, 3)
    graph.wait_until(lambda: graph.node.count_subscribers(preview_topic) == 0)
    assert "rate_hz" in get_state("/operator/state")["nodes"][0]["values"]

    graph.processes["recognizer"].terminate()
    graph.wait_until(lambda: get_state()["status"] is None)


@pytest.fixture
def browsers():
    from support.browser import Browser

    with closing(Browser()) as operator, closing(Browser()) as visitor:
        yield operator, visitor


@pytest.mark.browser
def test_an_operator_asks_and_teaches_and_a_visitor_taps_and_signs(browsers, graph):
    operator, visitor = browsers
    answers = graph.collect_messages(String, topics.ANSWER)
    graph.start_pipeline()
    graph.start_node("camera", source="sim-live")
    url = start_screen(graph)

    def submit_text(selector, text):
        operator.find(selector).clear()
        operator.find(selector).send_keys(f"{text}\n")

    operator.open_page(f"{url}operator")
    visitor.open_page(url)
    visitor.wait_for_picture()
    operator.wait_for_picture()
    operator.find("#ask-choices").send_keys("Yes\nFátima Ruiz")
    submit_text("#ask-prompt", "Who?")
    visitor.click_button("Fátima Ruiz")
    operator.wait_for_text("Answer, by touch\tFátima Ruiz")
    graph.wait_until(lambda: answers)
    assert json.loads(answers[0].data).items() >= {"text": "Fátima Ruiz", "by": "touch"}.items()

    submit_text("#ask-prompt", "Again?")
    visitor.wait_for_text("Again?")
    submit_text("#simulate-text", "yes")
    visitor.wait_for_text("Your answer\n\nYes")

    for remove_button in ("Undo the last take", "Remove"):
        submit_text("#teach-label", "please")
        operator.wait_for_text("Make the sign for “please”")
        submit_text("#simulate-text", "please")
        operator.wait_for_text("1 take")
        operator.click_button(remove_button)
        if remove_button == "Remove":
            operator.driver.switch_to.alert.accept()
        operator.wait_for_text("No sign has been taught.")

    submit_text("#simulate-text", "<leave>")
    visitor.wait_for_text("You can sign to me")
    assert operator.take_script_errors() + visitor.take_script_errors() == []
