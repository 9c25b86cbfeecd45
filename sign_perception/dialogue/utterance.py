"""Conversion of events to the incremental and final results of a speech recognizer."""

from typing import NamedTuple

from sign_perception.core.event import Event

MAX_LETTER_GAP_S = 12.0
"""Longer than the maximum of `word_pause_s`."""


class Speech(NamedTuple):
    incremental: str
    final: str
    confidence: float


class Utterance:
    def __init__(self) -> None:
        self._letters: list[Event] = []

    def handle_event(self, event: Event) -> list[Speech]:
        """Return the results to publish for `event`.

        Letters accumulate as incremental text until their word is recognised or rejected.
        """
        if self._letters and abs(event.start - self._letters[-1].end) > MAX_LETTER_GAP_S:
            self._letters = []
        if event.kind == "letter":
            self._letters.append(event)
            return [Speech("".join(letter.text for letter in self._letters), "", event.confidence)]
        if event.word:
            self._letters = []
            return [Speech(event.word, event.word, event.confidence)]
        if self._letters and event.start <= self._letters[0].start:
            self._letters = []
            # libhri ignores an empty string, so a space clears the letters for its clients.
            return [Speech(" ", "", 0.0), Speech("", "", 0.0)]
        return []
