import pytest

from sign_perception.datasets.content_hash import get_cache_directory
from sign_perception.datasets.messages import make_header, serialize_keypoints
from sign_perception.datasets.takes import read_takes
from sign_perception.recording.recorder import Recorder
from support.takes import make_sign_track, run_cli


@pytest.mark.parametrize(
    "make_stamp_ns", [lambda ns: ns, lambda _: 5 * 10**9, lambda ns: ns // 10**9 * 10**9]
)
def test_take_is_usable_with_regular_constant_or_rounded_stamps(tmp_path, capsys, make_stamp_ns):
    recorder, observations = Recorder(tmp_path), make_sign_track("please").decode_observations()
    cached_paths = set(get_cache_directory().rglob("*"))
    recorder.start_take(label="please", signer="ana", hand="right")
    for observation, stamp_s in observations:
        time_ns = 10**12 + round(stamp_s * 1e9)
        header = make_header(make_stamp_ns(time_ns))
        recorder.write_message(serialize_keypoints(observation, header, time_ns))
    result, problem = recorder.stop_take()
    assert (f"saved {len(observations)} frames" in result, problem) == (True, "")
    assert set(get_cache_directory().rglob("*")) == cached_paths
    assert run_cli(capsys, "recognize", read_takes(tmp_path)[0].path)[1].endswith("\tplease\n")
    assert run_cli(capsys, "dataset", "check", tmp_path)[0] == 0
