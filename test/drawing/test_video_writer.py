import resource

import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.sources.video import open_video
from support.media import LEFT_COLOUR, make_image, write_video


def test_a_video_plays_at_the_speed_of_its_stamps_and_at_its_first_size(tmp_path):
    images = [make_image(96, 64)] * 5 + [make_image(50, 70)] * 6
    stamps_s = 1.8e9 + np.arange(11) / 10
    path = write_video(tmp_path / "señal: 1.MP4", zip(images, stamps_s, strict=True))
    frames = list(open_video(path).frames)
    assert (frames[0].stamp_s, frames[-1].stamp_s) == pytest.approx((0, 1), abs=0.04)
    assert frames[0].rgb[10, 10].tolist() == pytest.approx(LEFT_COLOUR, abs=10)
    assert frames[-1].rgb.shape == (64, 96, 3)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_failed_write_is_an_error_and_leaves_no_file(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (60, 240, 320, 3), np.uint8)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, limits[1]))
    try:
        with pytest.raises(SignPerceptionError, match=f"video{suffix}: .*disk space"):
            write_video(tmp_path / f"video{suffix}", zip(noise, np.arange(60) / 30, strict=True))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not any(tmp_path.iterdir())
