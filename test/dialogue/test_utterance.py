from sign_perception.core.event import Event, make_event
from sign_perception.dialogue.messages import decode_message
from sign_perception.dialogue.utterance import Utterance


def test_letters_are_incremental_and_words_are_final():
    steps = [
        ("letter", "a", 1, "", [("a", "")]),
        ("letter", "l", 2, "", [("al", "")]),
        ("spelled", "al", 1, "", [("al", "al")]),
        ("letter", "b", 4, "", [("b", "")]),
        ("letter", "x", 5, "low_confidence", []),
        ("spelled", "bx", 4, "low_confidence", [(" ", ""), ("", "")]),
        ("sign", "no", 7, "low_confidence", []),
        ("sign", "yes", 9, "", [("yes", "yes")]),
    ]
    utterance = Utterance()
    for kind, text, start_s, reason, expected in steps:
        event = make_event(kind, [(text, 0.9)], start_s, start_s + 0.3, reason=reason)
        results = utterance.handle_event(decode_message(Event, event.to_json()))
        assert [speech[:2] for speech in results] == expected
