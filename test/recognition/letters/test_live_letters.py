from sign_perception.recognition.letters.letter_scores import TRANSITION
from support.letter_scores import ScriptedDecoder, make_steps


def test_transition_that_ends_with_a_step_of_the_last_letter_still_separates_two_letters():
    steps = [*make_steps("u"), *[{TRANSITION: 1}] * 2, {"u": 0.6, "v": 0.4}, *[{"v": 1}] * 8]
    events = ScriptedDecoder().decode_word(steps)
    assert [event.text for event in events if event.kind == "letter"] == ["u", "v"]
