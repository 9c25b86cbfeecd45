"""Check the interpreter, libraries, models and camera, and report what to fix."""

import argparse
import io
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr
from importlib import import_module
from importlib.util import find_spec

from sign_perception.cli.options import add_setting_options, get_setting_values, parse_seconds
from sign_perception.core import settings, topics
from sign_perception.core.errors import SignPerceptionError
from sign_perception.nodes.tools.findings import Finding

PACKAGES_BY_MODULE = {
    "numpy": "numpy",
    "cv2": "opencv-python-headless",
    "ai_edge_litert.interpreter": "ai-edge-litert",
    "rosbags.image": "rosbags-image",
    "mcap": "mcap",
    "PIL": "pillow",
    "aiohttp": "aiohttp",
    "jinja2": "jinja2",
    "joblib": "joblib",
    "matplotlib": "matplotlib",
    "platformdirs": "platformdirs",
    "pydantic.type_adapter": "--upgrade pydantic",
    "tabulate": "tabulate",
    "tqdm": "tqdm",
}
"""For each required module, the arguments with which pip installs it."""
ROS_MODULES = ("rclpy.node", "sensor_msgs.msg", "std_srvs.srv", "diagnostic_msgs.msg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--image-topic", default=topics.PEPPER_CAMERA, help="Default: %(default)s.")
    parser.add_argument("--compressed", action="store_true", help=settings.COMPRESSED.description)
    parser.add_argument(
        "--seconds",
        type=parse_seconds,
        default=5.0,
        help="The duration of the camera check; 0 skips it.",
    )
    add_setting_options(parser, (*settings.RECOGNIZER, settings.NETWORKS))


def run_command(args: argparse.Namespace) -> int:
    """Run the groups of checks in order, and stop after one that fails: the next depends on it."""
    for checks in (
        [_check_libraries()],
        [_check_networks(args), _check_models(args)],
        [_check_ros(args)],
    ):
        findings = [finding for check in checks for finding in check]
        print(*findings, sep="\n", flush=True)
        if any(finding.verdict == "FIX" for finding in findings):
            return 1
    return 0


def _check_libraries() -> Iterator[Finding]:
    yield Finding("ok", "interpreter", f"Python {sys.version.split()[0]} at {sys.executable}")
    errors = {package: _find_import_error(name) for name, package in PACKAGES_BY_MODULE.items()}
    for package, error in errors.items():
        if error:
            yield Finding(
                "FIX",
                "libraries",
                f"{error}. Run `{sys.executable} -m pip install {package}`. If that is not the "
                "Python of your venv, build again with the venv's `python -m colcon build`",
            )
    if not any(errors.values()):
        numpy, opencv = (import_module(name).__version__ for name in ("numpy", "cv2"))
        yield Finding("ok", "libraries", f"all load, with NumPy {numpy} and OpenCV {opencv}")


def _check_networks(args: argparse.Namespace) -> Iterator[Finding]:
    from sign_perception.tracking.cpu import describe_network_choice
    from sign_perception.tracking.weights import get_networks_directory, list_missing_networks

    directory = get_networks_directory(args.networks)
    if missing := ", ".join(list_missing_networks(args.networks)):
        advice = "run `sign-perception models` while online"
        yield Finding("FIX", "networks", f"{missing}: absent or damaged in {directory}: {advice}")
    else:
        yield Finding("ok", "networks", f"ready in {directory}")
        yield Finding("ok", "processor", describe_network_choice())


def _check_models(args: argparse.Namespace) -> Iterator[Finding]:
    from sign_perception.pipeline.loader import load_recognizer
    from sign_perception.recognition.taught.conflicts import list_shadowing_warnings

    try:
        recognizer = load_recognizer(**get_setting_values(args, settings.RECOGNIZER))
    except SignPerceptionError as error:
        yield Finding("FIX", "models", str(error))
        return
    models = recognizer.models
    yield Finding("ok", "models", models.describe_active())
    if models.taught_examples:
        yield Finding("ok", "taught", models.describe_taught())
    for warning in list_shadowing_warnings(models, set(recognizer.list_taught())):
        yield Finding("note", "taught", f"{warning}: `sign-perception taught forget` removes it")


def _check_ros(args: argparse.Namespace) -> Iterator[Finding]:
    if not find_spec("rclpy"):
        yield Finding("note", "ROS 2", "not found: for the nodes, source its setup file first")
    elif error := next(filter(None, map(_find_import_error, ROS_MODULES)), ""):
        advice = "make the venv from ROS's own Python, with requirements/robot.txt"
        yield Finding("FIX", "ROS 2", f"{error}: {advice}")
    else:
        from sign_perception.nodes.tools.camera_check import check_camera

        yield Finding("ok", "ROS 2", "rclpy and the messages load")
        if args.seconds:
            yield from check_camera(args.image_topic, args.compressed, args.networks, args.seconds)


def _find_import_error(module_name: str) -> str:
    """Return why the module cannot be imported, or an empty string if it can."""
    try:
        with redirect_stderr(io.StringIO()):  # NumPy prints a page about each ABI mismatch.
            import_module(module_name)
    except Exception as error:  # A library that was built for another NumPy fails in many ways.
        first_line = str(error).strip().partition("\n")[0]
        return f"{module_name} cannot be imported ({first_line})"
    return ""
