"""Scenes that are composed from frames of the simulated signer."""

import cv2
import numpy as np

from sign_perception.sources.sim import figure


def translate_image(rgb, x_px, y_px=0):
    transform = np.float32([[1, 0, x_px], [0, 1, y_px]])
    return cv2.warpAffine(rgb, transform, rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def compose_side_by_side(left_rgb, right_rgb):
    """Return an 800x480 image with the faces at x = 200 and x = 600."""
    return np.hstack([left_rgb[:, 120:520], right_rgb[:, 120:520]])


def remove_signer(rgb):
    """Return the background of a simulated frame."""
    return np.repeat(rgb[:, :1], rgb.shape[1], axis=1)


def project_hand(limb):
    """Return the true hand keypoints (21, 2) of a simulated limb, in pixels."""
    return limb[:21, :2] * figure.UNIT_PX + figure.FACE_PX


def compute_error_px(hand, expected):
    return np.linalg.norm(hand[:, :2] - expected[:, :2], axis=1).mean()


def get_words(events):
    return [event.word for event in events if event.word]
