"""Checks of taught takes against the signs that are already known."""

from copy import copy

from sign_perception.core.config.recognition import RecognitionConfig
from sign_perception.core.event import Ranking
from sign_perception.core.labels import NO_SIGN
from sign_perception.core.track import Track
from sign_perception.features.segment import Segment
from sign_perception.model_store.taught_examples import TaughtExample
from sign_perception.recognition.model_set import ModelSet
from sign_perception.recognition.stream_decoder import StreamDecoder
from sign_perception.recognition.taught.taught_letters import TaughtLetterScorer


def find_conflict(
    models: ModelSet, example: TaughtExample, track: Track, config: RecognitionConfig
) -> Ranking:
    """Return the known sign that `example` confidently is, if it has another label.

    For a letter, this resets the stream state of the letter scorers.
    """
    if isinstance(example.sign, Segment):
        return _find_word_conflict(models, example.label, example.sign)
    if example.sign.moves:  # A dynamic letter may have the hand shape of a static one.
        return []
    models = copy(models)
    models.mode = "digits" if example.label.isdecimal() else "letters"
    decoder, frames = StreamDecoder(models, config), track.decode_observations()
    if decoder.speller is None:
        return []
    if track.is_photo:
        readings = [observation for observation, _ in frames if observation]
        events = [decoder.speller.classify_photo(readings, 0.0)]
    else:
        events = [event for frame in frames for event in decoder.add_observation(*frame)]
        events += decoder.flush_stream()
    letters = [event for event in events if event.kind == "letter"]
    if not letters or any(letter.text == example.label for letter in letters):
        return []
    best = max(letters, key=lambda letter: letter.confidence)
    return best.alternatives if best.confidence >= config.teaching.letter_conflict else []


def _find_word_conflict(models: ModelSet, label: str, segment: Segment) -> Ranking:
    """Ignore the words of the trained model that `label` has already replaced."""
    if (reader := models.word_reader) is None:
        return []
    is_taught = reader.taught and label in reader.taught.takes
    replaced = reader.find_shadowed_words(label) if is_taught else []
    return [entry for entry in reader.find_conflict(label, segment) if entry[0] not in replaced]


def list_similarity_warnings(models: ModelSet, labels: set[str]) -> list[str]:
    """Return a warning for each of the taught `labels` that resembles another sign."""
    pairs = []
    if (reader := models.word_reader) and reader.taught:
        words = sorted(labels.intersection(reader.taught.takes) - {NO_SIGN})
        pairs += reader.taught.find_confusable_pairs(words)
    for scorer in _list_taught_letter_scorers(models):
        pairs += [pair for pair in scorer.find_confusable_pairs() if labels.intersection(pair)]
    return [
        f'"{first}" and "{second}" cannot be told apart, so either may be missed or confused'
        for first, second in pairs
    ] + list_shadowing_warnings(models, labels)


def list_shadowing_warnings(models: ModelSet, labels: set[str]) -> list[str]:
    """Return a warning for each of the taught `labels` that replaces a sign of a trained model."""
    shadowed = []
    if (reader := models.word_reader) and reader.taught:
        for label in sorted(labels.intersection(reader.taught.takes) - {NO_SIGN}):
            shadowed += [(label, "word", word) for word in reader.find_shadowed_words(label)]
    for scorer in _list_taught_letter_scorers(models):
        shadowed += [(label, "letter", name) for label, name in scorer.find_shadowed_letters()]
    return [
        f'"{label}" looks like the model\'s {kind} "{name}", and is published instead of it'
        for label, kind, name in shadowed
        if label in labels
    ]


def _list_taught_letter_scorers(models: ModelSet) -> list[TaughtLetterScorer]:
    scorers = (models.letter_scorer, models.digit_scorer)
    return [scorer for scorer in scorers if isinstance(scorer, TaughtLetterScorer)]
