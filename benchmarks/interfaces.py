"""Times of the commands from start to exit, on small and large inputs."""

import argparse
import re
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import DATA
from benchmarks.commands import measure_command
from benchmarks.interface_inputs import (
    list_test_files,
    prepare_bag,
    prepare_dataset,
    prepare_large_photo,
    prepare_taught_model,
    prepare_video,
    read_keypoint_takes,
    write_import_inputs,
)
from sign_perception.datasets.takes import read_takes

CLIP = DATA / "asl_webcam_video" / "help.mkv"
VGA_PX, FULL_HD_PX = (640, 480), (1920, 1080)
LONG_VIDEO_FRAME_COUNT = 30 * 60 * 30

Case = Callable[[Path], Sequence[object]]
"""Returns the arguments of a command, given an empty directory for its output."""


def make_annotation_case(size_px: tuple[int, int]) -> Case:
    return lambda out: ["recognize", prepare_video(size_px), "--annotated", out / "out.mp4"]


def make_start_case(take_count: int) -> Case:
    """Recognise one keypoint take, so that nearly all of the time is the start."""
    return lambda _: [
        *("recognize", "--model", prepare_taught_model(take_count)),
        read_keypoint_takes()[0].path,
    ]


def make_evaluation_case(take_count: int) -> Case:
    return lambda out: ["evaluate", prepare_dataset(take_count), "--out", out / "report"]


def make_import_case(row_count: int) -> Case:
    def list_arguments(directory: Path) -> Sequence[object]:
        source, dataset = write_import_inputs(directory, row_count)
        return ["dataset", "import", source, "--out", dataset]

    return list_arguments


CASES: dict[str, Case] = {
    "one clip": lambda _: ["recognize", CLIP],
    "demo": lambda _: ["demo", CLIP],
    "640x480": lambda _: ["recognize", prepare_video(VGA_PX)],
    "640x480 annotated": make_annotation_case(VGA_PX),
    "1920x1080": lambda _: ["recognize", prepare_video(FULL_HD_PX)],
    "1920x1080 annotated": make_annotation_case(FULL_HD_PX),
    "24 bags": lambda _: ["recognize", *map(prepare_bag, list_test_files("asl_words_video")[:24])],
    "one photo": lambda _: ["recognize", list_test_files("asl_letters_photos")[0]],
    "12 megapixel photo": lambda _: ["recognize", prepare_large_photo()],
    "130 photos": lambda _: ["recognize", *list_test_files("asl_letters_photos")],
    "start, 100 taught takes": make_start_case(100),
    "start, 5000 taught takes": make_start_case(5000),
    "import, 100 rows": make_import_case(100),
    "import, 100000 rows": make_import_case(100_000),
    "check, 1000 takes": lambda _: ["dataset", "check", prepare_dataset(1000)],
    "evaluate, 1000 takes": make_evaluation_case(1000),
}
LARGE_CASES: dict[str, Case] = {
    "check, 10000 takes": lambda _: ["dataset", "check", prepare_dataset(10_000)],
    "evaluate, 10000 takes": make_evaluation_case(10_000),
    "500 clips": lambda _: [
        "recognize",
        *(take.path for take in read_takes(DATA / "asl_words_video")[:500]),
    ],
    "30 minutes": lambda _: ["recognize", prepare_video(VGA_PX, LONG_VIDEO_FRAME_COUNT)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="Time the large inputs instead.")
    parser.add_argument("--baseline", type=Path, help="Also time this other checkout.")
    parser.add_argument("--match", default="", help="A regular expression for the cases to time.")
    args = parser.parse_args()
    for name, list_arguments in (LARGE_CASES if args.large else CASES).items():
        if not re.search(args.match, name):
            continue
        for checkout in [None, *filter(None, [args.baseline])]:
            with tempfile.TemporaryDirectory() as directory:
                cost = measure_command(list_arguments(Path(directory)), checkout)
            print(f"{'  baseline' if checkout else name}: {cost}", flush=True)


if __name__ == "__main__":
    main()
