"""Detection of the camera's rotation from the signer's body.

The pose networks find a person at any angle, so the tracked body gives the rotation at no cost.
"""

import math

from sign_perception.core import settings
from sign_perception.core.config.tracking import TrackingConfig
from sign_perception.tracking.body import Body, BodyEstimator
from sign_perception.tracking.frame_view import FrameView
from sign_perception.tracking.region import Region


def parse_rotation(rotation: str | int) -> int | None:
    """Return the `rotation` setting in degrees, or None for `auto`."""
    text = settings.ROTATION.validate_value(str(rotation))
    return None if text == "auto" else int(text)


class RotationDetector:
    def __init__(self, estimator: BodyEstimator, *, config: TrackingConfig) -> None:
        self._estimator, self._config = estimator, config
        self._verified_s = -math.inf

    def detect_correction_deg(self, frame: FrameView, stamp_s: float, body: Body | None) -> int:
        """Return the further clockwise rotation of `frame` that makes `body` upright, or 0.

        The body network also accepts a close-up of a hand, at an arbitrary angle. A confident
        detection of the same face at the same angle must therefore confirm the rotation.
        """
        config = self._config
        if body is None or not (correction_deg := self._compute_correction_deg(body.region)):
            return 0
        if 0 < stamp_s - self._verified_s < config.search_period_s:
            return 0
        self._verified_s = stamp_s
        is_confirmed = any(
            person.score >= config.confident_person_score and person.matches_body(body)
            for person in self._estimator.detect_people(frame)
        )
        return correction_deg if is_confirmed else 0

    def _compute_correction_deg(self, body_region: Region) -> int:
        roll_deg = math.degrees(math.atan2(body_region.up[0], -body_region.up[1]))
        return 0 if abs(roll_deg) < self._config.max_roll_deg else -90 * round(roll_deg / 90) % 360
