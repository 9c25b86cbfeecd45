"""Run the real nodes on this machine, print /sign_text, and serve the visitor's page."""

import argparse
import importlib.util
import math
import os
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from sign_perception.cli.options import add_setting_options, get_setting_values
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.drawing.video_writer import VideoWriter
from sign_perception.nodes.tools.processes import NodeProcesses, make_isolated_environment
from sign_perception.sources.selection import is_webcam
from sign_perception.sources.sim.live import SIM_LIVE
from sign_perception.tracking.weights import load_networks

WEBCAM_DURATION_S = 60.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", default="sim", help=settings.SOURCE.description)
    parser.add_argument(
        "--screen",
        action="store_true",
        help="Run the reception dialogue until Ctrl-C, to be watched and answered in a browser.",
    )
    parser.add_argument(
        "--annotated",
        type=Path,
        metavar="VIDEO",
        help="Save the annotated video. Without it, only the simulated signer is saved, in out/.",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        help=f"Stop after this long. Default: {WEBCAM_DURATION_S:g} for a webcam without --screen.",
    )
    add_setting_options(
        parser,
        (
            *settings.RECOGNIZER,
            *settings.TRACKER_BACKEND,
            settings.BAG_TOPIC,
            *settings.SCREEN_NODE,
        ),
    )


def run_command(args: argparse.Namespace) -> int:
    if not importlib.util.find_spec("rclpy"):
        raise SignPerceptionError("the demo needs ROS 2: source its setup file, or run `make demo`")
    if args.screen and args.source == "sim":
        args.source = SIM_LIVE
    video_path = args.annotated or _get_default_video_path(args)
    has_time_limit = is_webcam(args.source) and not args.screen
    load_networks(args.networks)
    os.environ.update(make_isolated_environment())
    with ExitStack() as stack:
        video = stack.enter_context(closing(VideoWriter(video_path))) if video_path else None
        nodes = stack.enter_context(closing(NodeProcesses()))
        nodes.start_node("recognizer", get_setting_values(args, settings.RECOGNIZER))
        nodes.start_node("tracker", get_setting_values(args, settings.TRACKER_BACKEND))
        if args.screen:
            nodes.start_node("dialogue", {})

        # This slow import runs while the nodes are starting.
        from sign_perception.nodes.tools.listener import ListenerOptions, run_listener

        options = ListenerOptions(
            start_camera=lambda: nodes.start_node("camera", _get_camera_parameters(args)),
            has_finished=nodes.check_for_exit,
            video=video,
            duration_s=args.seconds or (WEBCAM_DURATION_S if has_time_limit else math.inf),
            simulates_visitor=args.screen and args.source == SIM_LIVE,
            screen_host=args.screen_host,
            screen_port=settings.SCREEN_PORT.validate_value(args.screen_port),
            screen_language=args.screen_language,
        )
        exit_status = run_listener(options)
    if video_path and video_path.exists():
        print(f"Annotated video: {video_path}")
    if exit_status == 0 and not args.screen:
        print("To watch a whole conversation in a browser, run: sign-perception demo --screen")
    return exit_status


def _get_default_video_path(args: argparse.Namespace) -> Path | None:
    """Return a path only for a finite script of the simulated signer, which shows no person."""
    if args.source.partition(":")[0] == "sim" and not args.screen:
        return Path("out") / time.strftime("demo-%Y%m%d-%H%M%S.mp4")
    return None


def _get_camera_parameters(args: argparse.Namespace) -> dict[str, Any]:
    parameters = get_setting_values(args, [settings.SOURCE, settings.BAG_TOPIC, settings.LANGUAGE])
    return parameters | {settings.LOOP.name: args.screen}
