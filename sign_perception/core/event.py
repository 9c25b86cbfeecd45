"""The events that the recognizer reports."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

import numpy as np

from sign_perception.core.arrays import FloatArray

MAX_ALTERNATIVES = 5

Ranking = list[tuple[str, float]]
"""Candidate labels with their confidences, best first."""

Reason = Literal[
    "",
    "low_confidence",
    "out_of_vocabulary",
    "not_a_sign",
    "hands_not_visible",
    "too_fast",
    "too_long",
    "interrupted",
    "conflict",
    "timeout",
]
"""Why an event was rejected. It is empty for every other kind of event."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """A sign, a letter, a spelled word, a rejection, or the confirmation of a taught sign.

    `start` and `end` are frame stamps in seconds. `alternatives` ranks the candidates, also for a
    rejection. `matched` is the entry of `expected_words`, exactly as listed, that a spelled word
    matches, and is otherwise empty.
    """

    source: str = ""
    kind: Literal["sign", "letter", "spelled", "rejected", "taught"]
    text: str
    confidence: float
    start: float
    end: float
    alternatives: Ranking = field(default_factory=list)
    signer_id: int = 0
    reason: Reason = ""
    matched: str = ""

    @property
    def word(self) -> str:
        """The text for `sign_text`, which is empty unless this is a sign or a spelled word."""
        return self.text if self.kind in ("sign", "spelled") else ""

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> Event:
        fields = json.loads(text)
        return cls(**fields | {"alternatives": [*map(tuple, fields["alternatives"])]})


def make_event(
    kind: Literal["sign", "letter", "spelled"],
    alternatives: Ranking,
    start_s: float,
    end_s: float,
    *,
    reason: Reason = "",
) -> Event:
    """Return the event for the first of `alternatives`, or a rejection if `reason` is given."""
    text, confidence = alternatives[0] if alternatives else ("", 0.0)
    return Event(
        kind="rejected" if reason else kind,
        text="" if reason else text,
        confidence=confidence,
        start=round(start_s, 3),
        end=round(end_s, 3),
        alternatives=alternatives,
        reason=reason,
    )


def rank_candidates(labels: Sequence[str], probabilities: FloatArray) -> Ranking:
    """Return the `MAX_ALTERNATIVES` most probable of `labels`."""
    order = np.argsort(-probabilities, kind="stable")[:MAX_ALTERNATIVES]
    return [(labels[index], round(float(probabilities[index]), 4)) for index in order]
