import json

import pytest

from sign_perception.dialogue.question import InvalidQuestionError, Question, parse_question


def test_only_the_id_is_required_and_null_or_unknown_fields_are_ignored():
    question = parse_question('{"id": "q", "choices": null, "person_id": 4}')
    assert question == Question("q", prompt="", choices=(), mode="auto", timeout_s=20)


def test_a_question_at_the_limits_is_valid():
    choices = [f"Núñez, {index}" for index in range(10_000)]
    text = json.dumps({"id": "q", "choices": choices, "timeout_s": 5}).ljust(1 << 20)
    assert parse_question(text).choices == tuple(choices)


@pytest.mark.parametrize(
    ("text", "expected_id", "expected_reason"),
    [
        ("", "", "not valid JSON"),
        ("yes", "", "not valid JSON"),
        ('["q"]', "", "JSON object"),
        ('{"prompt": "Hi"}', "", "id: "),
        ('{"id": 7}', 7, "id: "),
        ('{"id": "q", "choices": ["a", ', "q", "not valid JSON"),
        ('{"id": "q", "choices": ["a",], }', "q", "not valid JSON"),
        ('{"id": "q", "choices": "yes,no"}', "q", "choices: "),
        ('{"id": "q", "choices": ["a", 2]}', "q", "choices.1: "),
        ('{"id": "q", "choices": [" "]}', "q", "choices.0: "),
        ('{"id": "q", "mode": "all"}', "q", "'letters' or 'digits'"),
        ('{"id": "q", "timeout_s": 0}', "q", "timeout_s: "),
        ('{"id": "q", "timeout_s": "5"}', "q", "timeout_s: "),
        ('{"id": "q", "timeout_s": NaN}', "q", "timeout_s: "),
        ('{"id": "q", "timeout": 5}', "q", 'did you mean "timeout_s"'),
        ('{"id": "q", "prompt": "\\ud800"}', "q", "not valid JSON"),
        pytest.param('{"id": "q", "a": ' + "[" * 100_000, "q", "not valid JSON", id="nested"),
        pytest.param(json.dumps({"choices": ["a"] * 10_001, "id": "q"}), "q", "10,000", id="count"),
        pytest.param(f'{{"prompt": "{"é" * (1 << 19)}", "id": "q"}}', "q", "1 MiB", id="size"),
    ],
)
def test_an_invalid_question_keeps_its_id_and_names_the_cause(text, expected_id, expected_reason):
    with pytest.raises(InvalidQuestionError, match=expected_reason) as error:
        parse_question(text)
    assert error.value.question_id == expected_id
