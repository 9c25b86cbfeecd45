"""Helpers that the subcommands share: settings as options, and error reporting."""

import argparse
import sys
from collections.abc import Callable, Iterable
from typing import Any

from sign_perception.core.settings import LANGUAGE, Setting

MAX_DURATION_S = 60


def add_setting_options(parser: argparse.ArgumentParser, settings: Iterable[Setting[Any]]) -> None:
    """Add an option for each of `settings`. `main` resolves a missing `--language`."""
    for setting in settings:
        parser.add_argument(
            "--" + setting.name.replace("_", "-"),
            type=type(setting.default),
            default=None if setting is LANGUAGE else setting.default,
            choices=setting.choices or None,
            help=setting.description + (f" Default: {setting.default}." if setting.default else ""),
        )


def get_setting_values(
    args: argparse.Namespace, settings: Iterable[Setting[Any]]
) -> dict[str, Any]:
    return {setting.name: getattr(args, setting.name) for setting in settings}


def make_integer_parser(minimum: int, maximum: int = 2**31 - 1) -> Callable[[str], int]:
    """Return an argparse type that accepts the integers from `minimum` to `maximum`."""
    return lambda text: int(_parse_number(text, int, minimum, maximum))


def parse_seconds(text: str) -> float:
    return _parse_number(text, float, 0, MAX_DURATION_S)


def _parse_number(text: str, number_type: type[float], minimum: float, maximum: float) -> float:
    try:
        if minimum <= (number := number_type(text)) <= maximum:
            return number
    except ValueError:
        pass
    kind = "an integer" if number_type is int else "a number"
    raise argparse.ArgumentTypeError(f'expected {kind} from {minimum} to {maximum}, not "{text}"')


def print_error(error: Exception | str) -> None:
    clear_line = "\r\x1b[K" if sys.stderr.isatty() else ""  # A progress bar may be on the line.
    if isinstance(error, OSError) and error.filename:
        error = f"{error.filename}: {error.strerror}"
    print(f"{clear_line}sign-perception: {error}", file=sys.stderr)


def print_warning(text: str) -> None:
    print_error(f"warning: {text}")


class ErrorCounter:
    """Prints and counts the errors of inputs that a command skips, to end with status 1."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: Exception) -> None:
        print_error(error)
        self.count += 1

    @property
    def exit_status(self) -> int:
        return int(self.count > 0)
