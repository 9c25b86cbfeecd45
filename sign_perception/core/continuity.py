"""Detection of the breaks in a stream of observations."""

from sign_perception.core.observation import Observation
from sign_perception.core.stamps import MAX_GAP_S


class ContinuityMonitor:
    """Tells whether each frame continues the stream: the same signer, with no jump in time."""

    def __init__(self) -> None:
        self.signer_id = 0
        """The id of the signer who was seen last, or 0 before the first."""
        self._stamp_s: float | None = None

    def detect_break(self, observation: Observation | None, stamp_s: float) -> bool:
        """Record a frame, and return whether it starts a new stream. The first frame does not."""
        has_gap = self._stamp_s is not None and not 0 <= stamp_s - self._stamp_s <= MAX_GAP_S
        signer_id = observation.signer_id if observation else self.signer_id
        has_new_signer = self.signer_id not in (0, signer_id)
        self._stamp_s, self.signer_id = stamp_s, signer_id
        return has_gap or has_new_signer
