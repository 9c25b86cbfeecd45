"""Helpers for tests of taught signs."""

from sign_perception.core.track import Track
from sign_perception.model_store.taught_examples import (
    TaughtExample,
    create_taught_directory,
    extract_word,
)
from support.spelling import HandScript
from support.takes import make_sign_track

SPANISH_WORDS = {"por favor": "please", "sí": "yes", "ayuda": "help"}


def make_spanish_takes():
    return [(label, make_sign_track(word)) for label, word in SPANISH_WORDS.items()]


def make_letter_track(language, letter):
    script = HandScript(language).form_letter(letter, 1)
    return Track.from_observations(script.make_observations())


def save_words(directory, language, takes):
    """Write (label, track) pairs to a taught directory, with no check for conflicts."""
    create_taught_directory(directory, language)
    for label, track in takes:
        TaughtExample(label, extract_word(track)).save_file(directory, track)
    return directory
