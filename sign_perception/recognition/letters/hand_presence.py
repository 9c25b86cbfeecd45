"""Whether the spelling hand is still raised. Its drop or its absence ends a word."""

import math
from collections import deque
from statistics import median

from sign_perception.core.arrays import FloatArray
from sign_perception.core.config.letters import LetterConfig
from sign_perception.core.observation import Observation
from sign_perception.features.hand_geometry import compute_palm_length
from sign_perception.features.posture import compute_palm_y
from sign_perception.features.spelling_hand import SpellingHandSelector

MAX_HEIGHT_SAMPLES = 120


class HandPresence:
    """A hand also counts as lowered when it is far below the height of its word's letters."""

    def __init__(self, config: LetterConfig) -> None:
        self.raised_s = -math.inf
        """The stamp of the last frame with a raised hand."""
        self.has_left = True
        """Whether the hand has been lowered or missing for long enough to end a word."""
        self.has_risen = False
        """Whether the hand is far above the letters so far, which were then its resting pose."""
        self._config = config
        self._selector = SpellingHandSelector(config=config)
        self._letter_heights: deque[tuple[float, float]] = deque(maxlen=MAX_HEIGHT_SAMPLES)
        self._reference: tuple[float, float] | None = None
        self._last_height = (0.0, 1.0)
        self._depth_palms = 0.0

    def select_hand(self, observation: Observation | None, stamp_s: float) -> FloatArray | None:
        """Return the spelling hand (21, 2) in pixels, or None if it is not raised."""
        config = self._config
        hand = self._selector.select_hand(observation, stamp_s)
        if hand is not None:
            self._last_height = compute_palm_y(hand), float(compute_palm_length(hand))
            y_px, palm_px = self._reference or self._last_height
            self._depth_palms = (self._last_height[0] - y_px) / palm_px
        self.has_risen = hand is not None and self._depth_palms < -config.drop_palms
        if hand is not None and self._depth_palms < config.drop_palms:
            self.raised_s, self.has_left = stamp_s, False
            return hand
        if self._selector.lowered or self._depth_palms > config.falling_palms:
            timeout_s = config.lowered_timeout_s
        elif observation is not None and observation.body is not None:
            timeout_s = config.raised_arm_timeout_s
        else:
            timeout_s = config.lost_timeout_s
        self.has_left = stamp_s - self.raised_s >= timeout_s
        if self.has_left and hand is None:
            self._reference = None
        return None

    def record_letter(self) -> None:
        """Note that the hand of the last frame is making a letter."""
        self._letter_heights.append(self._last_height)
        y_px, palm_px = map(median, zip(*self._letter_heights, strict=True))
        self._reference = y_px, palm_px

    def reset_word(self) -> None:
        """Start a new word. A hand that rests below the last one stays lowered."""
        self._letter_heights.clear()
        if self._depth_palms < self._config.drop_palms:
            self._reference = None
