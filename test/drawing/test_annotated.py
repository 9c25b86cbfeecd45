from dataclasses import replace

import numpy as np
import pytest

from sign_perception.core.event import make_event
from sign_perception.drawing import annotated
from sign_perception.drawing.annotated import Annotator, get_framing_advice

WHITE = np.full((240, 320, 3), 255, np.uint8)


@pytest.fixture
def drawn_lines(monkeypatch):
    """The text and the height of each line that is drawn, from the bottom of the prompt upward."""
    lines = []
    monkeypatch.setattr(
        annotated, "draw_centred_text", lambda band, text, _: lines.append((text, len(band)))
    )
    return lines


def test_a_prompt_is_wrapped_at_a_legible_size_and_keeps_its_newlines(drawn_lines):
    question = (
        "Who are you visiting today? Please spell the surname of the person, one letter at a time."
    )
    annotator = Annotator()
    annotator.set_prompt(f"{question}\nAna\nMarco")
    annotator.draw_frame(WHITE, None, 0)
    *prompt_lines, (advice, advice_height_px) = drawn_lines
    texts = [text for text, _ in reversed(prompt_lines)]
    assert (" ".join(texts[:-2]), texts[-2:]) == (question, ["Ana", "Marco"])
    assert len(texts) >= 4
    assert advice == "Step in front of the camera"
    assert 12 <= advice_height_px <= prompt_lines[0][1]


@pytest.mark.parametrize("size_px", [1, 10, 240])
def test_any_prompt_can_be_drawn_on_any_frame_and_removed(size_px):
    annotator, rgb = Annotator(), WHITE[:size_px, :size_px]
    for prompt in ("x" * 10**6, "a\n" * 500, "名前 \0 é", " \n"):
        annotator.set_prompt(prompt)
        image = annotator.draw_frame(rgb, None, 0)
    assert (image == rgb).all()


def test_letters_words_and_rejections_are_captioned_until_they_expire(drawn_lines):
    annotator, candidates = Annotator(), [("a", 0.9)]
    events = [make_event(kind, candidates, 0, 1) for kind in ("letter", "letter", "spelled")]
    for event in [*events, make_event("sign", candidates, 0, 1, reason="low_confidence")]:
        annotator.add_event(event)
        annotator.draw_frame(WHITE, None, 1)
    annotator.draw_frame(WHITE, None, 3)
    assert [text for text, _ in drawn_lines] == ["a", "a-a", "a", "? low confidence"]


def test_framing_advice_is_given_only_for_a_raised_hand_outside_the_frame(please_observations):
    observations = [observation for observation, _ in please_observations]
    chest_y = int(observations[0].body[11, 1]) + 60
    resting = replace(observations[0], size_px=(640, chest_y), hands=(None, None))
    assert {get_framing_advice(observation) for observation in [*observations, resting]} == {""}

    signing = observations[len(observations) // 2]
    hand = signing.right_hand - [*signing.right_hand[0, :2] - (-1, 100), 0]
    assert "hands" in get_framing_advice(replace(signing, hands=(None, hand)))


def test_frames_are_drawn_upright_also_after_the_signer_leaves(please_observations):
    annotator, observation = Annotator(), replace(please_observations[0][0], rotation_deg=90)
    assert annotator.draw_frame(WHITE, observation, 0).shape == (320, 240, 3)
    assert annotator.draw_frame(WHITE, None, 0.1).shape == (320, 240, 3)
