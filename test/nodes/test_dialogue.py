"""The reception example and the ROS4HRI bridge."""

import asyncio
import json
from unittest.mock import AsyncMock

import pytest

pytest.importorskip("rclpy")

from std_msgs.msg import String

from sign_perception.core import topics
from sign_perception.core.event import make_event
from sign_perception.dialogue.messages import Answer
from sign_perception.nodes.dialogue import ask_with_retries
from sign_perception.nodes.support.latched import LATCHED_QOS


def test_the_receptionist_serves_two_simulated_visitors_in_a_row(graph):
    speech = graph.collect_messages(String, topics.SPEECH)
    prompts = graph.collect_messages(String, topics.PROMPT)
    graph.start_pipeline()
    dialogue = graph.start_node("dialogue", staff='["Ruiz, Ana", "Léo"]')
    graph.start_node("camera", source="sim-live")
    replies = {"Who": "leo", "Which": "21", "Did": "yes"}

    def reply_to_question(message):
        """Reply as a visitor does, also to a confirmation or a repeated question."""
        question = json.loads(message.data or "{}")
        if question and question["id"] not in question_ids:
            question_ids.add(question["id"])
            key = next(key for key in replies if key in question["prompt"])
            publisher.publish(String(data=replies[key]))

    question_ids, publisher = set(), graph.node.create_publisher(String, topics.SIM_TEXT, 10)
    graph.wait_until(publisher.get_subscription_count)
    graph.node.create_subscription(String, topics.QUESTION, reply_to_question, LATCHED_QOS)

    def list_farewells():
        return [m.data for m in speech if m.data.startswith(("Thank you", "Please wait"))]

    graph.wait_until(list_farewells, 300)
    replies |= {"Who": "ana", "Which": "5"}
    for text in ("<leave>", "<enter>"):
        publisher.publish(String(data=text))
    graph.wait_until(lambda: len(list_farewells()) == 2, 300)
    assert list_farewells() == [
        "Thank you. Léo will meet you in room 21.",
        "Thank you. Ruiz, Ana will meet you in room 5.",
    ]
    graph.wait_until(lambda: {m.data for m in prompts} >= {m.data for m in speech})
    assert dialogue.poll() is None


@pytest.mark.parametrize(
    ("answers", "expected_text", "expected_last_prompt"),
    [
        ([("timeout", "", 0), ("answered", "Leo", 0.9)], "Leo", "Sorry, I missed that. Who?"),
        ([("answered", "Leo", 0.6), ("answered", "Yes", 1)], "Leo", "Did you mean Leo?"),
        (
            [("answered", "Leo", 0.6), ("answered", "No", 1), ("answered", "Ana", 1)],
            "Ana",
            "Sorry, I missed that. Who?",
        ),
        ([("left", "", 0)], "", "Who?"),
        ([("timeout", "", 0)] * 3, "", "Let us try once more. Who?"),
    ],
)
def test_the_receptionist_confirms_and_asks_again(answers, expected_text, expected_last_prompt):
    client = AsyncMock()
    client.ask.side_effect = [
        Answer("q", status, text, confidence=confidence) for status, text, confidence in answers
    ]
    assert asyncio.run(ask_with_retries(client, "Who?")) == expected_text
    assert client.ask.call_args.args[0] == expected_last_prompt


def test_the_bridge_publishes_live_speech_and_keeps_the_other_voices(graph):
    messages = pytest.importorskip("hri_msgs.msg")
    speech = graph.collect_messages(messages.LiveSpeech, "humans/voices/signer/speech")
    voices = graph.collect_messages(messages.IdsList, "humans/voices/tracked")
    publisher = graph.node.create_publisher(messages.IdsList, "humans/voices/tracked", LATCHED_QOS)
    publisher.publish(messages.IdsList(ids=["anonymous_speaker"]))
    graph.start_node("speech_bridge", voice="signer")
    graph.wait_until(lambda: voices and voices[-1].ids == ["anonymous_speaker", "signer"])
    graph.publish_text(topics.EVENTS, "not an event")
    for kind, text in (("sign", "yes"), ("letter", "a"), ("letter", "l"), ("spelled", "al")):
        graph.publish_text(topics.EVENTS, make_event(kind, [(text, 0.9)], 1, 2).to_json())
    graph.wait_until(lambda: speech and speech[-1].final == "al")
    assert [message.incremental for message in speech] == ["yes", "a", "al", "al"]
