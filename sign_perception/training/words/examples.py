"""Training examples: labelled segments, cut by the same gate as in recognition."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sign_perception.features.gate import MotionGate
from sign_perception.features.posture import Posture
from sign_perception.features.segment import Segment

Sign = tuple[str, str]
"""A word and a variation, which tells apart different signs for that word."""


@dataclass(frozen=True)
class Example:
    """A segment with its target probability for each sign, or with none if it is not a sign.

    `source` names the set that it comes from.
    """

    segment: Segment
    signs: Mapping[Sign, float]
    signer: str = ""
    source: str = ""

    @property
    def words(self) -> frozenset[str]:
        return frozenset(word for word, _ in self.signs)


def list_signs(examples: Sequence[Example]) -> list[Sign]:
    """Return the sorted signs of `examples`, which are a network's classes."""
    return sorted({sign for example in examples for sign in example.signs})


def segment_postures(postures: Sequence[Posture]) -> list[Segment]:
    """Return the segments of one complete stream of `postures`."""
    gate = MotionGate()
    return list(filter(None, [*map(gate.add_posture, postures), gate.flush_segment()]))
