"""The entry point. Exit status: 0 success, 1 bad input or failure, 2 bad usage, 130 interrupted.

Each module of `commands` defines `add_arguments(parser)` and `run_command(args)`.
"""

import argparse
import logging
import os
import signal
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import cast

from sign_perception import __version__
from sign_perception.cli.options import print_error
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.opencv_io import silence_opencv_logs
from sign_perception.core.settings import LANGUAGE
from sign_perception.model_store.directories import read_model_language

COMMANDS = (
    "recognize",
    "demo",
    "record",
    "dataset",
    "teach",
    "taught",
    "train",
    "tune",
    "evaluate",
    "models",
    "doctor",
)
INTERRUPTED_STATUS = 128 + signal.SIGINT


def main(arguments: list[str] | None = None) -> int:
    """Run the command in `arguments`, or else in `sys.argv`, and return its exit status."""
    silence_opencv_logs()
    # The escape of a file name's undecodable byte is also valid in JSON.
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8", errors="backslashreplace")
    logging.basicConfig(format="sign-perception: %(message)s")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Open files are then finished.
    try:
        args = _parse_arguments(sys.argv[1:] if arguments is None else arguments)
        return int(args.run_command(args))
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except BrokenPipeError:
        # Python would report the error again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except ImportError as error:
        print_error(f"{error}: run `sign-perception doctor` to check the installation")
    except MemoryError:
        print_error("out of memory")
    except (SignPerceptionError, OSError, UnicodeError) as error:
        print_error(error)
    return 1


def _parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "sign-perception", description="Sign language recognition from a camera."
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True)
    # Only the selected command is imported: `doctor` must run without the others' libraries.
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        module = import_module(f"sign_perception.cli.commands.{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(run_command=module.run_command)
    args = parser.parse_args(arguments)
    if "language" in args and not args.language:
        args.language = read_model_language(getattr(args, "model", None)) or LANGUAGE.default
    return args
