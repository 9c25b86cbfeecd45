"""Debounced presence and framing of the person in view."""

import math

from sign_perception.core.config.dialogue import DialogueConfig
from sign_perception.core.observation import Observation, compute_body_unit_px
from sign_perception.core.topology import SHOULDERS
from sign_perception.dialogue.messages import Framing

DEFAULT_CONFIG = DialogueConfig()
MAX_STEP_S = 0.5
"""A longer interval between two frames counts as this long, since nothing was seen in it."""


def classify_framing(observation: Observation, config: DialogueConfig = DEFAULT_CONFIG) -> Framing:
    """Return how the person of `observation` is positioned in the image."""
    width_px, height_px = observation.size_px
    if (face := observation.face_box) is None:
        return "face_out_of_frame"
    if observation.body is not None:
        unit_px = compute_body_unit_px(observation.body)
        if unit_px > config.max_body_unit * width_px:
            return "too_near"
    face_x, face_y = face.centre
    if not (0 <= face_x < width_px and 0 <= face_y < height_px):
        return "face_out_of_frame"
    if observation.body is None:
        return "ok"
    if unit_px < config.min_body_unit_px:
        return "too_far"
    return "too_near" if observation.body[list(SHOULDERS), 1].min() > height_px else "ok"


class PresenceMonitor:
    """`signer_id` is the id of the person who is present, or None."""

    def __init__(self, *, config: DialogueConfig = DEFAULT_CONFIG) -> None:
        self._config = config
        self.is_too_dark = False
        """The tracker's report, which outranks the framing while frames arrive."""
        self.reset_stream()

    def reset_stream(self) -> None:
        """Return to the state in which no frames arrive."""
        self.signer_id: int | None = None
        self.framing: Framing = "no_camera"
        self._time_s = math.nan
        self._candidate_id: int | None = None
        self._candidate_s = self._absent_s = self._framing_mismatch_s = 0.0

    def add_observation(self, observation: Observation | None, time_s: float) -> None:
        step_s = min(time_s - self._time_s, MAX_STEP_S) if time_s > self._time_s else 0.0
        self._time_s = time_s
        previous_id = self.signer_id
        self._update_signer(observation.signer_id if observation else None, step_s)
        if self.signer_id is None:
            framing: Framing = "nobody"
        elif observation and observation.signer_id == self.signer_id:
            framing = classify_framing(observation, self._config)
        else:
            framing = self.framing
        is_mismatch = framing != self.framing
        self._framing_mismatch_s = self._framing_mismatch_s + step_s if is_mismatch else 0.0
        if self.signer_id != previous_id or self._framing_mismatch_s >= self._config.framing_s:
            self.framing, self._framing_mismatch_s = framing, 0.0

    def _update_signer(self, visible_id: int | None, step_s: float) -> None:
        self._candidate_s = self._candidate_s + step_s if visible_id == self._candidate_id else 0.0
        self._candidate_id = visible_id
        self._absent_s = 0.0 if visible_id == self.signer_id else self._absent_s + step_s
        if self.signer_id is None or self._absent_s >= self._config.departure_s:
            self.signer_id = visible_id if self._candidate_s >= self._config.arrival_s else None
            self._absent_s = 0.0
