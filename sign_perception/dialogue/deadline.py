"""The timeout of a question."""

from sign_perception.core.config.dialogue import DialogueConfig
from sign_perception.dialogue.messages import SignerStatus


class Countdown:
    """A countdown on a clock that may be simulated, so may start late or step backward."""

    def __init__(self, timeout_s: float, now_s: float) -> None:
        self.remaining_s = self._timeout_s = timeout_s
        """Negative once the timeout has passed."""
        self._now_s = now_s

    def advance_clock(self, now_s: float) -> None:
        if self._now_s:  # Simulated time is zero until the first message on /clock.
            self.remaining_s -= max(now_s - self._now_s, 0.0)
        self._now_s = now_s

    def restart_countdown(self, margin_s: float) -> None:
        self.remaining_s = self._timeout_s + margin_s


class Deadline(Countdown):
    """A countdown with a grace period for a sign or a word that is in progress."""

    def __init__(self, timeout_s: float, now_s: float, config: DialogueConfig) -> None:
        super().__init__(timeout_s, now_s)
        self._config = config
        self._partial_text = ""
        self._grace_s = config.sign_grace_s

    def check_expired(self, status: SignerStatus) -> bool:
        overdue_s = -self.remaining_s
        if status.partial_text != self._partial_text:
            self._partial_text = status.partial_text
            grace_s = max(overdue_s, 0.0) + self._config.sign_grace_s
            self._grace_s = min(grace_s, self._config.max_grace_s)
        return overdue_s >= (self._grace_s if status.signing or status.partial_text else 0.0)
