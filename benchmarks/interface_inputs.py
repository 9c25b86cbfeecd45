"""The inputs of `benchmarks.interfaces`. Each is built once, and kept in out/."""

import shutil
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer

from benchmarks import DATA, import_dataset
from benchmarks.commands import measure_command
from benchmarks.training import write_dataset
from sign_perception.core.files import stage_path
from sign_perception.datasets.splits import limit_takes_per_label
from sign_perception.datasets.takes import Take, add_takes, read_takes
from sign_perception.drawing.video_writer import VideoWriter
from sign_perception.sources.bag_storage import get_standard_typestore
from sign_perception.sources.images import COMPRESSED_IMAGE_TYPE
from sign_perception.sources.photo import open_photo
from sign_perception.sources.video import open_video

DIRECTORY = Path("out", "interfaces").absolute()
CLIP_STRIDE = 12
TAKES_PER_LABEL = 10


def list_test_files(name: str) -> list[Path]:
    return [take.path for take in read_takes(DATA / name) if take.split == "test"]


@cache
def read_keypoint_takes() -> list[Take]:
    """Return the takes of words in `asl_words_hands`, in a seeded order and without their split."""
    takes = read_takes(import_dataset("asl_words_hands").absolute())
    takes = [takes[index] for index in np.random.default_rng(0).permutation(len(takes))]
    return [replace(t, split="", columns=t.columns | {"split": ""}) for t in takes if t.label[1:]]


def prepare_video(size_px: tuple[int, int], frame_count: int | None = None) -> Path:
    """Return some test clips in sequence at 30 fps, repeated up to `frame_count` if it is given."""
    clips = list_test_files("asl_words_video")[::CLIP_STRIDE]
    return _prepare_path(
        "{}x{}-{}.mp4".format(*size_px, frame_count or "once"),
        lambda path: _join_clips(
            cycle(clips) if frame_count else clips, size_px, path, frame_count
        ),
    )


def prepare_bag(clip: Path) -> Path:
    return _prepare_path(f"bag-{clip.stem}", lambda path: _write_jpeg_bag(clip, path))


def prepare_large_photo() -> Path:
    rgb = next(open_photo(list_test_files("asl_letters_photos")[0]).frames).rgb
    large = cv2.resize(rgb[..., ::-1], (4000, 3000))
    return _prepare_path("large.jpg", lambda path: cv2.imwrite(str(path), large))


def prepare_dataset(take_count: int) -> Path:
    path = DIRECTORY / f"takes-{take_count}"
    return path if path.exists() else write_dataset(read_keypoint_takes()[:take_count], path)


def prepare_taught_model(take_count: int) -> Path:
    if not (path := DIRECTORY / f"taught-{take_count}").exists():
        takes = limit_takes_per_label(read_keypoint_takes(), TAKES_PER_LABEL)[:take_count]
        dataset = write_dataset(takes, DIRECTORY / f"teaching-{take_count}")
        print(f"teach, {take_count} takes:", measure_command(["teach", "--out", path, dataset]))
    return path


def write_import_inputs(directory: Path, row_count: int) -> tuple[Path, Path]:
    """Write a dataset of one take, and a dataset whose index has `row_count` rows."""
    (source := directory / "source" / "help").mkdir(parents=True)
    shutil.copy(DATA / "asl_webcam_video" / "help.mkv", source)
    rows = [{"path": f"{index}.mp4", "label": f"w{index % 1000}"} for index in range(row_count)]
    add_takes(directory / "large", rows)
    return source.parent, directory / "large"


def _prepare_path(name: str, write: Callable[[Path], object]) -> Path:
    if not (path := DIRECTORY / name).exists():
        with stage_path(path) as staged_path:
            write(staged_path)
    return path


def _join_clips(
    clips: Iterable[Path], size_px: tuple[int, int], path: Path, max_frame_count: int | None
) -> None:
    """Write `clips` in sequence to the video `path`, at 30 fps and letterboxed to `size_px`."""
    with closing(VideoWriter(path)) as writer:
        writer.write_frame(np.zeros((size_px[1], size_px[0], 3), np.uint8), 0)
        images = (frame.rgb for clip in clips for frame in open_video(clip).frames)
        for index, rgb in enumerate(islice(images, max_frame_count), start=1):
            writer.write_frame(rgb, index / 30)


def _write_jpeg_bag(clip: Path, path: Path) -> None:
    store = get_standard_typestore()
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connection = writer.add_connection("/image", COMPRESSED_IMAGE_TYPE, typestore=store)
        for rgb, stamp_s in open_video(clip).frames:
            time_ns = round((stamp_s + 100) * 1e9)
            stamp = store.types["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9))
            header = store.types["std_msgs/msg/Header"](stamp, "camera")
            jpeg = cv2.imencode(".jpg", rgb[..., ::-1])[1].ravel()
            message = store.types[COMPRESSED_IMAGE_TYPE](header, "jpeg", jpeg)
            writer.write(connection, time_ns, store.serialize_cdr(message, COMPRESSED_IMAGE_TYPE))
