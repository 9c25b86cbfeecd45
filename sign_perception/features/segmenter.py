"""Observations to segments: normalisation, the motion gate, and poses that are only held."""

import numpy as np

from sign_perception.core.config.gate import DEFAULT_GATE_CONFIG, GateConfig
from sign_perception.core.continuity import ContinuityMonitor
from sign_perception.core.observation import Observation
from sign_perception.core.topology import HAND_POINTS
from sign_perception.core.track import Track
from sign_perception.features.gate import MotionGate
from sign_perception.features.hand_imputation import ImputingNormalizer
from sign_perception.features.holds import HoldDetector
from sign_perception.features.posture import BodyNormalizer, Posture
from sign_perception.features.segment import Segment


class Segmenter:
    """Cuts one continuous stream of one signer into segments.

    `normalizer_type` converts observations to postures. With `keeps_holds`, a raised hand in which
    the gate finds no movement also gives a segment, with `is_hold` set.
    """

    def __init__(
        self,
        normalizer_type: type[BodyNormalizer] = BodyNormalizer,
        *,
        keeps_holds: bool = False,
        config: GateConfig = DEFAULT_GATE_CONFIG,
    ) -> None:
        self._keeps_holds = keeps_holds
        self._gate, self._holds = MotionGate(config=config), HoldDetector(config)
        self._normalizer_type = normalizer_type
        self._normalizer = normalizer_type()

    @property
    def is_moving(self) -> bool:
        """Whether a hand was raised and moving in the last frame."""
        return self._gate.is_moving

    @property
    def has_open_segment(self) -> bool:
        """Whether a movement has started and has not ended yet."""
        return self._gate.has_open_segment

    @property
    def is_holding(self) -> bool:
        """Whether a hand is raised and has been stationary for long enough to end a sign."""
        return self._gate.is_holding

    def add_observation(self, observation: Observation | None, stamp_s: float) -> list[Segment]:
        """Return the segment that ends with this frame, if there is one."""
        posture = self._normalizer.compute_posture(observation) if observation else None
        if posture is None:
            self._normalizer = self._normalizer_type()
            no_limbs = np.full((2, HAND_POINTS + 1, 2), np.nan)
            posture = Posture(stamp_s, no_limbs, no_limbs[:, 0])
        if segment := self._gate.add_posture(posture):
            self._holds.discard_hold()
        elif self._keeps_holds:
            segment = self._holds.add_posture(posture, is_moving=self._gate.has_open_segment)
        return [segment] if segment else []

    def flush_stream(self) -> list[Segment]:
        """End the stream: close the open segment, and reset for a new stream."""
        movement, hold = self._gate.flush_segment(), self._holds.flush_hold()
        self._normalizer = self._normalizer_type()
        return [segment] if (segment := movement or hold) else []

    def discard_segment(self) -> None:
        """Discard the open segment."""
        self._gate.discard_segment()
        self._holds.discard_hold()

    def pause_stream(self) -> list[Segment]:
        """Handle a pause in the frames: close the open segment unless a hand was still moving."""
        return [] if self._gate.is_moving else self.flush_stream()


def segment_track(
    track: Track, *, impute_hands: bool = False, keeps_holds: bool = False
) -> list[Segment]:
    """Return all segments of `track`.

    With `impute_hands`, as for a taught take, lost hands follow the arms and holds are kept.
    """
    normalizer_type = ImputingNormalizer if impute_hands else BodyNormalizer
    segmenter = Segmenter(normalizer_type, keeps_holds=keeps_holds or impute_hands)
    continuity, segments = ContinuityMonitor(), []
    for observation, stamp_s in track.decode_observations():
        if continuity.detect_break(observation, stamp_s):
            segments += segmenter.pause_stream()
            segmenter.flush_stream()
        segments += segmenter.add_observation(observation, stamp_s)
    return segments + segmenter.flush_stream()


def select_main_segment(segments: list[Segment]) -> Segment | None:
    """Return the longest movement of a take, or else its longest hold. It has the take's label."""
    return max(segments, key=lambda segment: (not segment.is_hold, segment.moving_s), default=None)
