"""Synthetic letter scores, for testing the decoder without a network."""

import numpy as np

from sign_perception.core.config.letters import LetterConfig
from sign_perception.features.letter_inputs import STEP_S
from sign_perception.model_store.alphabet import load_shipped_alphabet
from sign_perception.recognition.letters.expected_words import ExpectedWords
from sign_perception.recognition.letters.letter_scores import (
    REPETITION,
    TRANSITION,
    LetterScores,
    list_state_names,
)
from sign_perception.recognition.letters.word_decoder import SpellingOptions, WordDecoder

NOISE_FLOOR = 2e-4
"""The probability that a trained network leaves for every other state."""


def make_steps(letters, hold_steps=8):
    """Return one {state: probability} per step. Each of `letters` is a name or such a dict."""
    steps = []
    for previous, letter in zip([None, *letters], letters, strict=False):
        if letter == previous:
            steps += [{REPETITION: 1}] * min(hold_steps + 2, 8)
        else:
            steps += [{TRANSITION: 1}] * min(hold_steps, 4)
        steps += [letter if isinstance(letter, dict) else {letter: 1}] * hold_steps
    return steps


class ScriptedDecoder(WordDecoder):
    def __init__(self, entries=(), language="ase", **options):
        self.alphabet = load_shipped_alphabet(language)
        options = SpellingOptions(ExpectedWords(entries), **options)
        super().__init__(self.alphabet, options, LetterConfig())
        self.now_s = 0.0

    def decode_word(self, steps):
        """Return the events of `steps` and of the end of their word."""
        events, shapes = [], np.eye(len(self.alphabet.shapes) + 1)[0]
        for step in steps:
            states = np.array(
                [step.get(name, NOISE_FLOOR) for name in list_state_names(self.alphabet)]
            )
            scores = LetterScores.from_states(
                states / states.sum(), shapes * ("missing" not in step)
            )
            self.now_s += STEP_S
            events += self.decode_step(scores, self.now_s).events
        return events + self.flush_word().events


def decode_words(*words, entries=(), language="ase", **options):
    """Return the events other than letters, for `words` that are each a text or a list of steps."""
    decoder = ScriptedDecoder(entries, language, **options)
    scripts = [make_steps(word) if isinstance(word, str) else word for word in words]
    events = [event for steps in scripts for event in decoder.decode_word(steps)]
    return [event for event in events + decoder.release_deferred() if event.kind != "letter"]
