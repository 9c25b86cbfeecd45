"""Matching against `expected_words`, on synthetic scores."""

import unicodedata

import numpy as np
import pytest

from sign_perception.core.labels import parse_word_list
from support.letter_scores import ScriptedDecoder, decode_words, make_steps

STAFF = ["José García", "Ana García", "Zoë Müller", "Dr. Núñez", "Søren Łukasz", "Li Wei", "Fátima"]


@pytest.mark.parametrize(
    ("spelled", "entry", "text"),
    [
        ("jose garcia", "José García", "jose garcia"),
        ("josegarcia", "José García", "jose garcia"),
        ("li wei", "Li Wei", "li wei"),
        ("jose", "José García", "jose garcia"),
        ("muller", "Zoë Müller", "zoe muller"),
        ("zoemuller", "Zoë Müller", "zoe muller"),
        ("drnunez", "Dr. Núñez", "dr nuñez"),
        ("sorenlukasz", "Søren Łukasz", "søren łukasz"),
        ("fati", "Fátima", "fatima"),
    ],
)
def test_an_entry_a_name_or_a_unique_prefix_gives_one_match_as_listed(spelled, entry, text):
    (event,) = decode_words(*spelled.split(), entries=STAFF)
    assert (event.kind, event.text, event.matched) == ("spelled", text, entry)
    assert event.alternatives[0] == (entry, event.confidence)
    assert event.confidence > 0.8


def test_a_shared_surname_matches_nothing_and_ranks_both_entries():
    (event,) = decode_words("garcia", entries=STAFF)
    assert (event.text, event.matched) == ("garcia", "")
    assert {text for text, _ in event.alternatives[1:3]} == {"José García", "Ana García"}


def test_a_word_between_two_entries_ranks_both():
    (event,) = decode_words("marka", entries=["María", "Marta"])
    assert event.matched == ""
    assert {text for text, _ in event.alternatives} == {"marka", "María", "Marta"}


@pytest.mark.parametrize(
    ("spelled", "entries"),
    [
        ("julia", ["lea", "julio"]),
        ("alexandra", ["Alexandro"]),
        ("julia", ["Juli"]),
        ("mara", ["María"]),
        ("peter", STAFF),
    ],
)
def test_a_clearly_spelled_word_never_becomes_another_entry(spelled, entries):
    (event,) = decode_words(spelled, entries=entries)
    assert (event.text, event.matched) == (spelled, "")


def test_the_list_corrects_an_unclear_letter():
    steps = make_steps([*"fa", {"n": 0.85, "t": 0.15}, "i", {"n": 0.7, "m": 0.3}, "a"])
    assert [event.matched for event in decode_words(steps, entries=STAFF)] == ["Fátima"]


def test_a_first_name_and_an_unrelated_word_are_two_results():
    events = decode_words("jose", "peter", entries=STAFF)
    assert [(event.text, event.matched) for event in events] == [
        ("jose garcia", "José García"),
        ("peter", ""),
    ]


def test_a_first_name_is_released_when_no_surname_follows_in_time():
    decoder = ScriptedDecoder(STAFF)
    decoder.decode_word(make_steps("jose"))
    assert decoder.release_deferred(decoder.now_s + 1.5) == []
    assert [event.matched for event in decoder.release_deferred(decoder.now_s + 2.5)] == STAFF[:1]


@pytest.mark.parametrize(
    ("letters", "entry"),
    [("p e n a", "Pena"), ("p e ñ a", "Peña"), ("l l u c h", "Lluch"), ("ll u ch", "Lluch")],
)
def test_lse_keeps_its_tilde_and_accepts_a_digraph_in_either_form(letters, entry):
    steps = make_steps(letters.split())
    (event,) = decode_words(steps, entries=["Pena", "Peña", "Lluch"], language="ssp")
    assert event.matched == entry


def test_one_entry_is_found_among_ten_thousand():
    generator = np.random.default_rng(0)
    entries = ["".join(letters) for letters in generator.choice([*"aeijlnorstu"], (10_000, 6))]
    assert [event.matched for event in decode_words("julian", entries=[*entries, "Julián"])] == [
        "Julián"
    ]


def test_a_list_as_people_save_it_reads_like_a_clean_one(tmp_path, caplog):
    content = unicodedata.normalize(
        "NFD", '"**IÑAKI**";\r\n\r\nJosé\xa0 Luis \r\nO\u2019Neill\r\n?'
    )
    (path := tmp_path / "names.csv").write_text(content, encoding="utf-8-sig", newline="")
    entries = parse_word_list("expected_words", f"@{path}")
    events = decode_words("inaki", "joseluis", "oneill", entries=entries)
    assert [event.text for event in events] == ["iñaki", "jose luis", "o'neill"]
    assert "has no letter or digit" in caplog.text
