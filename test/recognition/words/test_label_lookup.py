import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.labels import parse_word_list
from sign_perception.recognition.words.label_lookup import LabelLookup, resolve_vocabulary

LABELS = ["a", "no", "sí", "thank you", "two", "yes"]


@pytest.mark.parametrize(
    ("text", "label"),
    [("SI", "sí"), ("Yes!", "yes"), ("Thank-you", "thank you"), ("2", "two"), ("a", None)],
)
def test_a_label_is_found_whatever_the_case_accents_and_punctuation(text, label):
    assert LabelLookup(LABELS, []).find_loose_label(text) == label


def test_an_unknown_word_of_a_file_is_named_by_its_line_and_not_quoted(tmp_path):
    (path := tmp_path / "words.txt").write_text("yes\nthank yo\n")
    with pytest.raises(SignPerceptionError, match="line 2") as error:
        resolve_vocabulary(parse_word_list("vocabulary", f"@{path}"), LABELS)
    assert "thank" not in str(error.value)


def test_single_letters_are_left_out_with_a_warning(caplog):
    assert resolve_vocabulary(["a", "yes"], LABELS) == ["yes"]
    assert "single letters" in caplog.text


def test_an_unknown_word_is_refused_with_the_nearest_known():
    with pytest.raises(SignPerceptionError, match=r'"thank u" \(nearest: thank you\)'):
        resolve_vocabulary(["yes", "thank u"], LABELS)


@pytest.mark.parametrize(
    "saved",
    [
        b"yes\nthank you\n",
        b"\xef\xbb\xbfYes\r\n\r\nThank  You \r\nyes",
        b'"yes",\r"thank\xc2\xa0you",\r',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (path := tmp_path / "my words.txt").write_bytes(saved)
    assert resolve_vocabulary(parse_word_list("vocabulary", f"@{path}"), LABELS) == [
        "yes",
        "thank you",
    ]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [("yes".encode("utf-16"), "UTF-8"), (b"y" * (2 << 20), "limit"), (None, "No such file")],
    ids=["utf-16", "huge", "absent"],
)
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, saved, cause):
    if saved:
        (tmp_path / "words").write_bytes(saved)
    with pytest.raises(SignPerceptionError, match=cause):
        parse_word_list("vocabulary", f"@{tmp_path}/words")
