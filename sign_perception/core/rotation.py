"""Quarter-turn rotations between the camera's image and the upright image.

`rotation_deg` is always the clockwise rotation (0, 90, 180 or 270) that makes the image upright.
"""

import numpy as np

from sign_perception.core.arrays import FloatArray, Image

_UPRIGHT_AXES = {
    0: np.array([[1.0, 0.0], [0.0, 1.0]]),
    90: np.array([[0.0, -1.0], [1.0, 0.0]]),
    180: np.array([[-1.0, 0.0], [0.0, -1.0]]),
    270: np.array([[0.0, 1.0], [-1.0, 0.0]]),
}
ROTATIONS_DEG = tuple(_UPRIGHT_AXES)


def rotate_image(rgb: Image, rotation_deg: int) -> Image:
    """Return the camera frame `rgb` upright. At 0 degrees it is returned without a copy."""
    import cv2  # Programs that only read keypoints need not load OpenCV.

    codes = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
    return cv2.rotate(rgb, codes[rotation_deg]) if rotation_deg else rgb


def to_camera_vectors(vectors: FloatArray, rotation_deg: int) -> FloatArray:
    """Convert the directions `vectors` (..., 2) from the upright image to the camera's image."""
    return np.asarray(vectors @ _UPRIGHT_AXES[rotation_deg])


def to_camera_points(points: FloatArray, size_px: tuple[int, int], rotation_deg: int) -> FloatArray:
    """Convert `points` (..., 2) from the upright image of `size_px` to the camera's image."""
    centre = np.subtract(size_px, 1) / 2
    camera_centre = centre[::-1] if rotation_deg % 180 else centre
    return np.asarray(to_camera_vectors(points - centre, rotation_deg) + camera_centre)
