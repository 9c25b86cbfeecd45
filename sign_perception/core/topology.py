"""Keypoint indices in MediaPipe's order. Each pair is the signer's left, then right."""

LEFT, RIGHT = SIDES = (0, 1)

BODY_POINTS = 25
"""The number of the pose network's points that are used: those down to the hips."""
NOSE = 0
EYES = [2, 5]
EARS = [7, 8]
MOUTH = [9, 10]
FACE = slice(0, 11)
SHOULDERS = [11, 12]
ELBOWS = [13, 14]
WRISTS = [15, 16]
PINKIES = [17, 18]
INDEXES = [19, 20]
ARMS = [[SHOULDERS[side], ELBOWS[side], WRISTS[side]] for side in SIDES]

HAND_POINTS = 21
WRIST = 0
PALM = [0, 1, 5, 9, 13, 17]
FINGERS = [[WRIST, *range(first, first + 4)] for first in (1, 5, 9, 13, 17)]
FINGERTIPS = [finger[-1] for finger in FINGERS]
