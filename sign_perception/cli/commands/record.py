"""Record several takes of each label in a guided session. The same command resumes it."""

import argparse
import importlib.util
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from sign_perception.cli.options import (
    add_setting_options,
    make_integer_parser,
    parse_seconds,
    print_error,
    print_warning,
)
from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import parse_label, parse_word_list
from sign_perception.datasets.takes import ErrorHandler, list_takes
from sign_perception.model_store.alphabet import load_shipped_alphabet
from sign_perception.recording.prompts import OTHER_HAND, Prompt, list_remaining_prompts
from sign_perception.recording.screens import LineScreen, Screen
from sign_perception.sources.selection import open_source
from sign_perception.tracking.tracker import Tracker

if TYPE_CHECKING:
    from sign_perception.recording.cameras import Camera

MAX_TAKE_COUNT = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("dataset", type=Path, metavar="DATASET", help="A new or existing dataset.")
    add_argument("--labels", required=True, help="Comma-separated, or @FILE with one per line.")
    add_argument("--signer", required=True, help="A name or, preferably, a code for the person.")
    add_argument(
        "--hand", choices=OTHER_HAND, default="right", help="The dominant hand. Default: right."
    )
    for option, minimum, default, hand in (
        ("--takes", 1, 3, "dominant"),
        ("--other-hand", 0, 1, "other"),
    ):
        add_argument(
            option,
            type=make_integer_parser(minimum, MAX_TAKE_COUNT),
            default=default,
            metavar="TAKES",
            help=f"The takes of each label with the {hand} hand. Default: {default}.",
        )
    for option, default_s, description in (
        ("--seconds", 0.0, "The duration of a take. Default: until the sign ends."),
        ("--countdown", 3.0, "The delay before each take. Default: 3."),
        ("--review", 1.5, "The time after each take in which it can be redone. Default: 1.5."),
    ):
        add_argument(
            option, type=parse_seconds, default=default_s, metavar="SECONDS", help=description
        )
    add_argument("--keypoints-only", action="store_true", help=settings.KEYPOINTS_ONLY.description)
    camera = parser.add_mutually_exclusive_group()
    camera.add_argument("--source", default="0", help="A webcam, video, bag or sim. Default: 0.")
    camera.add_argument("--image-topic", help=f"A ROS topic, such as {topics.PEPPER_CAMERA}.")
    add_argument("--compressed", action="store_true", help=settings.COMPRESSED.description)
    add_setting_options(parser, [settings.LANGUAGE, settings.NETWORKS, settings.ROTATION])


def run_command(args: argparse.Namespace) -> int:
    # The bag libraries are slow to import.
    from sign_perception.recording.preview import EndOfStreamError, Preview, QuitError
    from sign_perception.recording.recovery import recover_takes
    from sign_perception.recording.session import RecordingSession, SessionOptions

    for result in recover_takes(args.dataset):
        print_warning(str(result))
    if not (prompts := _list_prompts(args, lambda error: print_warning(str(error)))):
        print(f"{args.dataset} has all of these takes by {args.signer} already.")
        return 0
    durations_s = args.seconds, args.countdown, args.review
    options = SessionOptions(args.dataset, args.signer, args.keypoints_only, *durations_s)
    tracker = Tracker(networks=args.networks, rotation=args.rotation)

    def run_session(camera: "Camera") -> None:
        try:
            with _open_screen() as screen:
                RecordingSession(options, Preview(camera, screen, tracker)).record_prompts(prompts)
        except QuitError:
            pass
        except EndOfStreamError as error:
            raise SignPerceptionError(
                f"--source {args.source} ended before all takes were recorded"
            ) from error
        finally:
            remaining_count = len(_list_prompts(args, lambda _: None))
            print(f"Recorded {len(prompts) - remaining_count} takes in {args.dataset}.")
            if remaining_count:
                print(f"{remaining_count} takes remain: run the same command to resume.")

    return _run_with_camera(args, run_session)


def _list_prompts(args: argparse.Namespace, on_error: ErrorHandler) -> list[Prompt]:
    entries = filter(None, parse_word_list("labels", args.labels))
    labels, signer = list(dict.fromkeys(map(parse_label, entries))), args.signer.strip()
    if not labels or not signer:
        raise SignPerceptionError("--labels and --signer must not be empty")
    take_counts = {args.hand: args.takes, OTHER_HAND[args.hand]: args.other_hand}
    alphabet = load_shipped_alphabet(args.language)
    letters = alphabet.letters if alphabet else ()
    takes = list_takes(args.dataset, on_error)
    return list_remaining_prompts(labels, takes, signer, take_counts, letters)


def _run_with_camera(args: argparse.Namespace, run_session: Callable[["Camera"], None]) -> int:
    if not args.image_topic:
        from sign_perception.recording.cameras import open_source_camera

        with open_source_camera(open_source(args.source, language=args.language)) as camera:
            run_session(camera)
        return 0
    if not importlib.util.find_spec("rclpy"):
        raise SignPerceptionError("--image-topic needs ROS 2: source its setup file")
    from sign_perception.nodes.tools.recording_session import record_from_topic

    return record_from_topic(args.image_topic, run_session, compressed=args.compressed)


def _open_screen() -> AbstractContextManager[Screen]:
    if os.environ.get("DISPLAY"):
        try:
            from sign_perception.recording.window import WindowScreen

            return closing(WindowScreen())
        except Exception as error:  # Tk is not installed, or cannot connect to the display.
            print_error(f"cannot open a window ({error}): it needs python3-tk and a display")
    if sys.stdin.isatty() and sys.stdout.isatty():
        from sign_perception.recording.terminal import TerminalScreen

        return closing(TerminalScreen())
    return nullcontext(LineScreen())
