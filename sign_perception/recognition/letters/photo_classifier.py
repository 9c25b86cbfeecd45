"""Classification of one static letter or digit, as a photo shows it."""

import numpy as np

from sign_perception.core.arrays import FloatArray
from sign_perception.core.event import Event, make_event, rank_candidates
from sign_perception.recognition.letters.letter_scores import LetterScorer

OTHER_SHAPE_PRIOR = 0.2
"""The weight of all shapes that are no static letter. A submitted photo probably shows one."""


def classify_hands(
    scorer: LetterScorer, hands: FloatArray, threshold: float = 0, stamp_s: float = 0.0
) -> Event:
    """Return the static letter in `hands` (K, 21, 2), which are readings of one normalised hand.

    A `threshold` of 0 selects the alphabet's own.
    """
    alphabet = scorer.alphabet
    if not len(hands) or not alphabet.static_letters:
        return make_event("letter", [], stamp_s, stamp_s, reason="hands_not_visible")
    shapes = list(alphabet.shapes)
    columns = [shapes.index(alphabet.letters[name].shape) for name in alphabet.static_letters]
    probabilities = np.mean([scorer.score_shape(hand) for hand in hands], axis=0)[columns]
    total = probabilities.sum() + OTHER_SHAPE_PRIOR * (1 - probabilities.sum())
    ranking = rank_candidates(alphabet.static_letters, probabilities / total)
    is_confident = ranking[0][1] >= (threshold or alphabet.threshold)
    return make_event(
        "letter", ranking, stamp_s, stamp_s, reason="" if is_confident else "low_confidence"
    )
