"""Type aliases for the arrays that pass between stages. Docstrings give their shapes."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sign_perception.core.errors import SignPerceptionError

FloatArray: TypeAlias = NDArray[np.floating[Any]]
IntArray: TypeAlias = NDArray[np.integer[Any]]
BoolArray: TypeAlias = NDArray[np.bool_]
Image: TypeAlias = NDArray[Any]
"""An RGB image of shape (height, width, 3) and dtype uint8."""

MAX_SIDE_PX = 8192


def check_image_size(width: int, height: int) -> None:
    """Raise `SignPerceptionError` if either side exceeds `MAX_SIDE_PX`."""
    if max(width, height) > MAX_SIDE_PX:
        raise SignPerceptionError(
            f"an image of {width}x{height} is over the limit of {MAX_SIDE_PX} pixels a side"
        )
