import pytest
from PIL import Image

from sign_perception.sources.selection import open_source
from support.media import LEFT_COLOUR, RIGHT_COLOUR, make_image

EXIF_ORIENTATION, CLOCKWISE = 0x0112, 6


def test_a_photo_is_rotated_by_its_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[EXIF_ORIENTATION] = CLOCKWISE
    Image.fromarray(make_image(96, 64)).save(path := tmp_path / "Año 1.JPEG", "JPEG", exif=exif)
    (frame,) = open_source(str(path)).frames
    assert frame.rgb.shape == (96, 64, 3)
    assert frame.rgb[10, 50].tolist() == pytest.approx(LEFT_COLOUR, abs=10)


@pytest.mark.parametrize("suffix", [".webp", ".png"])
def test_an_animated_image_is_a_video(tmp_path, suffix):
    first, second = (Image.fromarray(rgb) for rgb in (make_image(), make_image()[:, ::-1]))
    path = tmp_path / f"animation{suffix}"
    first.save(
        path, save_all=True, append_images=[second, first], duration=[50, 80, 50], lossless=True
    )
    frames = list(open_source(str(path)).frames)
    assert [frame.stamp_s for frame in frames] == pytest.approx([0, 0.05, 0.13])
    assert tuple(frames[1].rgb[0, 0]) == RIGHT_COLOUR
