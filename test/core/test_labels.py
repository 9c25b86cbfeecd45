import os

import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.labels import describe_entry, parse_word_list


@pytest.fixture
def parse_file(tmp_path):
    def parse_file(content, **options):
        (tmp_path / "names.txt").write_bytes(content)
        return parse_word_list("expected_words", f"@{tmp_path}/names.txt", **options)

    return parse_file


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("yes, thank you;no,", ["yes", "thank you", "no"]),
        ('"sí, claro", no', ["sí, claro", "no"]),
        ('"say ""hi""","unclosed,no', ['say "hi"', "unclosed", "no"]),
        (["García, José"], ["García, José"]),
    ],
)
def test_quotes_keep_a_comma_inside_an_entry(value, expected):
    assert parse_word_list("vocabulary", value) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"# guests\nRuiz, Ana\n\nR2D2\n#back\n", ["Ruiz, Ana", "R2D2", "#back"]),
        (b"```csv\nsep=;\nyes;no\n```\n", ["yes", "no"]),
        (b"Julia, Leo\n", ["Julia", "Leo"]),
        (b"yes, no\nhelp,please,\n", ["yes", "no", "help", "please"]),
        (b'"Ruiz, Ana";\r\n;\r\nLeo;\r\n', ["Ruiz, Ana", "Leo"]),
    ],
)
def test_a_file_has_comments_inverted_names_and_separators(parse_file, content, expected):
    assert parse_file(content) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "no words"), (b"# guests\n", "no words"), ("Julia".encode("utf-16-le"), "UTF-8")],
)
def test_a_file_without_readable_words_is_refused(parse_file, content, cause):
    with pytest.raises(SignPerceptionError, match=cause):
        parse_file(content)


def test_several_names_on_the_only_line_give_a_warning(parse_file, caplog):
    assert parse_file(b"Julia Leo Mario\n") == ["Julia Leo Mario"]
    assert "read as 1 entry" in caplog.text
    assert "Julia" not in caplog.text


@pytest.mark.parametrize("value", ["names.txt", "/etc/robot/names", "~/My Guests.CSV"])
def test_a_file_name_without_the_at_sign_is_refused(value):
    with pytest.raises(SignPerceptionError, match='put "@" before it'):
        parse_word_list("expected_words", value)


@pytest.mark.parametrize("value", ["@~names.txt", "@", "@a\0b", "@\ud800", "@pipe"])
def test_a_bad_path_is_refused(value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    with pytest.raises(SignPerceptionError):
        parse_word_list("expected_words", value)


def test_an_entry_of_a_file_is_described_by_its_line(parse_file):
    content = b"\nPrivate Note\n"
    assert describe_entry(*parse_file(content)) == "names.txt line 2"
    assert describe_entry(*parse_file(content, may_quote_file=True)) == '"Private Note"'
