"""Selection of the spelling hand, which is the raised one of either side."""

import math

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.observation import Observation, compute_body_unit_px
from sign_perception.core.topology import NOSE, RIGHT, WRISTS
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.posture import compute_palm_y

DEFAULT_CONFIG = LetterConfig()


def get_raised_hands(
    observation: Observation | None, *, config: LetterConfig = DEFAULT_CONFIG
) -> dict[int, FloatArray]:
    """Return the hands (21, 2) above the spelling line, by side. A close-up has no such line."""
    if observation is None or all(hand is None for hand in observation.hands):
        return {}
    line_px = _compute_line_px(observation, config)
    hands = {side: hand[:, :2] for side, hand in enumerate(observation.hands) if hand is not None}
    return {side: hand for side, hand in hands.items() if compute_palm_y(hand) < line_px}


class SpellingHandSelector:
    def __init__(self, *, config: LetterConfig = DEFAULT_CONFIG) -> None:
        self.side = RIGHT
        self.lowered = False
        """Whether the hand is known to be down, as opposed to lost by the tracker."""
        self._config = config
        self._both_raised_s = -math.inf

    def select_hand(self, observation: Observation | None, stamp_s: float) -> FloatArray | None:
        """Return the spelling hand (21, 2) in pixels, or None if it is not raised."""
        config = self._config
        hands = get_raised_hands(observation, config=config)
        current, other = hands.get(self.side), hands.get(1 - self.side)
        if current is not None and other is not None:
            self._both_raised_s = stamp_s
            margin_px = config.hand_switch_palms * compute_palm_length(current)
            if compute_palm_y(current) - compute_palm_y(other) > margin_px:
                self.side = 1 - self.side
        elif other is not None and stamp_s - self._both_raised_s > config.hand_switch_delay_s:
            self.side = 1 - self.side
        self.lowered = (
            self.side not in hands and observation is not None and self._is_down(observation)
        )
        return hands.get(self.side)

    def _is_down(self, observation: Observation) -> bool:
        if observation.hands[self.side] is not None:
            return True
        return observation.body is not None and bool(
            observation.body[WRISTS[self.side], 1] > _compute_line_px(observation, self._config)
        )


def _compute_line_px(observation: Observation, config: LetterConfig) -> float:
    if (body := observation.body) is None:
        return math.inf
    return float(body[NOSE, 1] + config.spelling_line * compute_body_unit_px(body))
