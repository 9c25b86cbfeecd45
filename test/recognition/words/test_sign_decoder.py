"""Splitting, joining and repetition, with a scorer that reads a word from the hand's height."""

import numpy as np
import pytest

from sign_perception.core.config.words import WordConfig
from sign_perception.core.topology import RIGHT
from sign_perception.features.segment import Segment
from sign_perception.recognition.words.sign_decoder import SignDecoder
from sign_perception.recognition.words.vocabulary import RankedWords
from sign_perception.recognition.words.word_reader import WordReader

FRAME_S = 0.05
WORDS = {1: "one", 2: "two", 3: "three"}


class HeightScorer:
    """A segment is a word if at least 0.6 s, and 85% of it, is at that word's height."""

    labels = default_vocabulary = tuple(WORDS.values())
    threshold = 0.7

    def set_vocabulary(self, words):
        pass

    def rank_labels(self, segment):
        counts = np.bincount(segment.limbs[:, RIGHT, 0, 1].round().astype(int), minlength=2)
        is_word = counts[1:].max() >= max(0.85 * counts.sum(), 0.6 / FRAME_S)
        ranking = [(WORDS[1 + counts[1:].argmax()], 0.99 if is_word else 0.01)]
        return RankedWords(ranking, "not_a_sign")

    def compute_evidence(self, segments):
        return [6.0 if self.rank_labels(part).ranking[0][1] > 0.5 else -8.0 for part in segments]


def make_movement(start_s, *spans, **flags):
    """Return a segment of (height, duration) `spans`. Height 0 is no word."""
    heights = np.concatenate([[height] * round(span_s / FRAME_S) for height, span_s in spans])
    times_s = np.arange(len(heights)) * FRAME_S
    limbs = np.full((len(heights), 2, 22, 2), np.nan)
    limbs[:, RIGHT] = np.column_stack([times_s, heights])[:, None]
    return Segment(start_s, start_s + times_s[-1], times_s, limbs, **flags)


def decode_movements(*movements):
    decoder, reader = SignDecoder(WordConfig()), WordReader(HeightScorer(), None)
    signs = [sign for movement in movements for sign in decoder.decode_segment(movement, reader)]
    return [event.text or event.reason for event, _ in signs]


def test_signs_in_a_row_are_split_in_order():
    row = make_movement(0, (1, 0.9), (0, 0.15), (3, 0.9), (0, 0.15), (2, 0.9))
    assert decode_movements(row) == ["one", "three", "two"]


def test_one_sign_found_in_a_long_unexplained_movement_is_not_published():
    assert decode_movements(make_movement(0, (0, 2.5), (2, 0.75), (0, 2.5))) == ["not_a_sign"]


def test_a_sign_across_the_cut_of_an_overlong_movement_is_read_once():
    spans = [(1 + index % 2, 0.9) for index in range(6)]
    first = make_movement(0, *spans, (3, 0.45), overlong=True, unfinished=True)
    second = make_movement(first.end_s + FRAME_S, (3, 0.45), (1, 0.9), overlong=True)
    assert decode_movements(first, second) == ["one", "two"] * 3 + ["three", "one"]


@pytest.mark.parametrize(
    ("gap_s", "follows_hold", "count"),
    [(0.5, False, 1), (1.5, False, 2), (2, True, 1), (4, True, 2)],
)
def test_a_quick_repetition_gives_the_word_once(gap_s, follows_hold, count):
    again = make_movement(1 + gap_s, (1, 1), follows_hold=follows_hold)
    assert decode_movements(make_movement(0, (1, 1)), again) == ["one"] * count


@pytest.mark.parametrize(("follows_hold", "second"), [(True, "two"), (False, "not_a_sign")])
def test_two_halves_of_a_sign_are_joined_only_if_the_hand_stayed_raised(follows_hold, second):
    halves = make_movement(0, (2, 0.4)), make_movement(1.2, (2, 0.4), follows_hold=follows_hold)
    assert decode_movements(*halves) == ["not_a_sign", second]


def test_a_hold_that_is_no_sign_gives_no_event():
    assert decode_movements(make_movement(0, (0, 0.7), is_hold=True)) == []
