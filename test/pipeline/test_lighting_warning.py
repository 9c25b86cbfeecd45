import numpy as np

from sign_perception import Pipeline


def test_a_dark_stream_gives_one_warning(caplog):
    pipeline = Pipeline()
    for index in range(25):
        assert not pipeline.feed(np.zeros((120, 160, 3), np.uint8), index / 10)
    assert caplog.text.count("too dark") == 1
