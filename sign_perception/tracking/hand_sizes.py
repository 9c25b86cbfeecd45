"""A check that the signer's hands cover enough pixels to be recognised."""

from statistics import median

from sign_perception.core.observation import (
    SMALL_HAND_PX,
    Observation,
    compute_body_unit_px,
    compute_hand_size,
)

TYPICAL_HAND_SIZE = 0.4
"""The typical hand size in body units, used where the hands are too small to be detected."""


class HandSizeMonitor:
    def __init__(self) -> None:
        self._measured_px: list[float] = []
        self._predicted_px: list[float] = []

    def add_observation(self, observation: Observation | None) -> None:
        if observation and (hands := [hand for hand in observation.hands if hand is not None]):
            self._measured_px.append(max(map(compute_hand_size, hands)))
        if observation and observation.body is not None:
            self._predicted_px.append(TYPICAL_HAND_SIZE * compute_body_unit_px(observation.body))

    @property
    def typical_px(self) -> float:
        """The median hand size, or 0 if no hand was observed."""
        return median(self._measured_px or [0])

    @property
    def problem(self) -> str:
        """A message if the hands are too small, and otherwise an empty string."""
        size_px = max(self.typical_px, median(self._predicted_px or [0]))
        if not 0 < size_px < SMALL_HAND_PX:
            return ""
        return (
            f"the hands are about {size_px:.0f} pixels long, and recognition needs "
            f"{SMALL_HAND_PX}: come nearer, or raise the camera's resolution"
        )
