import os
import shutil
from unittest.mock import Mock

import cv2
import numpy as np
import pytest

from sign_perception import SignPerceptionError
from sign_perception.core.track import Track
from sign_perception.datasets import extraction, track_cache
from sign_perception.datasets.content_hash import get_cache_directory
from sign_perception.datasets.takes import read_takes
from sign_perception.datasets.track_cache import track_files, track_takes
from sign_perception.pipeline.tracker_backend import TrackerBackend
from support.datasets import list_public_paths, write_video
from support.takes import make_sign_track, run_cli_process


@pytest.fixture
def extract_track(monkeypatch, empty_cache):
    mock = Mock(return_value=make_sign_track("yes"))
    monkeypatch.setattr(track_cache, "extract_track", mock)
    return mock


def list_cached_tracks():
    return list(get_cache_directory().glob("tracks-*/*.npz"))


def test_take_is_tracked_once_under_any_name_and_again_if_its_entry_is_damaged(
    tmp_path, extract_track, monkeypatch
):
    video = write_video(tmp_path / "a.avi")
    (track,) = track_files([video])
    track_files([shutil.copy(video, tmp_path / "b.avi")])
    assert extract_track.call_count == 1
    assert not list_public_paths(list_cached_tracks()[0].parent)
    list_cached_tracks()[0].write_bytes(b"")
    assert np.array_equal(track_files([video])[0].tables, track.tables, equal_nan=True)
    monkeypatch.setattr(track_cache, "TRACKER_VERSION", -1)
    track_files([video])
    track_files([video], backend=TrackerBackend(rotation="90"))
    assert extract_track.call_count == 4


def test_entry_expires_with_the_last_copy_of_its_recording(tmp_path, extract_track):
    deleted, replaced, renamed = (write_video(tmp_path / f"a/{n}.avi", n * 50) for n in range(3))
    track_files([deleted, replaced, renamed])
    deleted.unlink()
    replaced.write_bytes(renamed.read_bytes())
    renamed.rename(tmp_path / "a" / "renamed.avi")
    assert len(list(track_takes(read_takes(tmp_path), pytest.fail))) == 2
    assert (len(list_cached_tracks()), extract_track.call_count) == (1, 3)


def test_entry_of_an_unknown_recording_expires_by_age(empty_cache):
    old, recent = (get_cache_directory() / "tracks-1" / f"{digit * 64}.npz" for digit in "01")
    for path in (old, recent):
        make_sign_track("yes").write_file(path)
    os.utime(old, (0, 0))
    list(track_takes([], pytest.fail))
    assert list_cached_tracks() == [recent]


def test_unwritable_cache_is_named_and_loses_no_track(tmp_path, extract_track, caplog, monkeypatch):
    video = write_video(tmp_path / "a.avi")
    monkeypatch.setenv("XDG_CACHE_HOME", str(video))
    assert track_files([video])[0] is extract_track.return_value
    assert f"{video}/sign_perception" in caplog.text


def test_long_keypoint_file_and_long_video_are_refused_without_tracking(tmp_path, monkeypatch):
    track = make_sign_track("yes")
    Track(track.stamps_s * 100, track.tables).write_file(tmp_path / "long.npz")
    monkeypatch.setattr(extraction, "_get_thread_tracker", None)
    for path in (tmp_path / "long.npz", write_video(tmp_path / "long.avi", frame_count=1300)):
        with pytest.raises(SignPerceptionError, match="limit of 120 s"):
            track_files([path])


def test_dask_cluster_does_the_tracking(tmp_path, please):
    distributed = pytest.importorskip("distributed")
    (tmp_path / "a").mkdir()
    for index in range(4):
        cv2.imwrite(str(tmp_path / "a" / f"{index}.png"), please[50 + index].rgb[..., ::-1])
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=2, protocol="tcp", **options
        ) as cluster,
        distributed.Client(cluster) as client,
        distributed.get_task_stream(client) as stream,
    ):
        result = run_cli_process("dataset", "check", tmp_path, "--dask", cluster.scheduler_address)
    assert (result.returncode, result.stdout) == (0, "4 takes read, 0 problems\n"), result.stderr
    assert len(stream.data) == 4
    assert len(list_cached_tracks()) >= 4
