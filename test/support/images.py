"""One image in each encoding that cameras publish."""

import cv2
import numpy as np


def encode_all_formats(rgb):
    height, width = rgb.shape[:2]
    planes = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    chroma = planes[height:].reshape(2, height // 2, -1).transpose(1, 2, 0).reshape(-1, width)
    yuyv = np.stack([planes[:height], chroma.repeat(2, axis=0)], axis=-1)
    mosaic = rgb[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = rgb[::2, ::2, 0], rgb[1::2, 1::2, 2]
    return {
        "rgb8": rgb,
        "bgr8": rgb[..., ::-1].copy(),
        "rgba8": cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA),
        "bgra8": cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA),
        **dict.fromkeys(("yuv422_yuy2", "yuyv"), yuyv),
        **dict.fromkeys(("yuv422", "uyvy"), yuyv[..., ::-1].copy()),
        "8UC3": rgb[..., ::-1].copy(),
        "nv12": np.vstack([planes[:height], chroma]),
        "bayer_rggb8": mosaic,
    }
