import pytest

from sign_perception import SignPerceptionError
from sign_perception.sources.selection import open_source
from support.media import write_plain_video


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent.mp4", "no such file"),
        ("~absent.mp4", "no such file"),
        ("a" * 300, "name too long|no such file"),
        ("junk.mp4", "not a video"),
        ("junk.mcap", "cannot read the bag"),
        ("junk.db3", "cannot read the bag"),
        ("junk.bag", "cannot read the bag"),
        ("junk.mcap.zstd", "cannot read the bag"),
        ("junk.JPG", "not a photo"),
        ("junk.HEIC", "convert it to JPEG, PNG"),
        (".", "not a bag"),
        ("/dev/video999", "cannot open"),
        ("sim:" + "a" * 1001, "at most 1000"),
    ],
    ids=lambda text: text[:20],
)
def test_an_invalid_source_is_refused_with_its_cause(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    if name.startswith("junk"):
        (tmp_path / name).write_text("junk")
    with pytest.raises(SignPerceptionError, match=cause):
        open_source(name)


def test_a_video_declares_its_frame_count_and_duration(tmp_path):
    source = open_source(str(write_plain_video(tmp_path / "video.mp4", 15)))
    assert (source.count, source.duration_s) == (15, pytest.approx(0.5))
