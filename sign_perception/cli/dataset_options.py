"""The options and the tracking that all commands with a DATASET argument share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from sign_perception.cli.options import add_setting_options
from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import expand_path
from sign_perception.core.track import Track
from sign_perception.datasets.takes import ErrorHandler, Take

if TYPE_CHECKING:
    from sign_perception.pipeline.tracker_backend import TrackerBackend

CONNECT_TIMEOUT_S = 10


def add_dataset_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset",
        type=Path,
        metavar="DATASET",
        help="A directory with an index.csv, or with a subdirectory for each label.",
    )
    parser.add_argument(
        "--dask",
        metavar="ADDRESS",
        help="Track on the workers of this Dask scheduler. They need the dataset at the same path.",
    )
    add_setting_options(parser, settings.TRACKER_BACKEND)


def get_tracker_backend(args: argparse.Namespace) -> "TrackerBackend":
    from sign_perception.pipeline.tracker_backend import TrackerBackend  # `import` needs none.

    networks, detector = (
        directory and str(expand_path(directory).absolute())
        for directory in (args.networks, args.detector)
    )
    return TrackerBackend(networks, detector, args.rotation)


def track_dataset(
    takes: Sequence[Take], args: argparse.Namespace, on_error: ErrorHandler
) -> Iterator[tuple[Take, Track]]:
    """Yield each readable take with its track, computed locally or on the `--dask` cluster."""
    from tqdm import tqdm

    from sign_perception.datasets.track_cache import track_takes

    with ExitStack() as stack:
        if args.dask:
            _connect_to_cluster(args.dask, stack)
        tracked_takes = track_takes(takes, on_error, get_tracker_backend(args))
        yield from tqdm(tracked_takes, "takes", len(takes), leave=False, delay=1, disable=None)


def _connect_to_cluster(address: str, stack: ExitStack) -> None:
    from joblib import parallel_config

    try:
        from distributed import Client

        stack.enter_context(Client(address, timeout=CONNECT_TIMEOUT_S))  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise SignPerceptionError("--dask needs `pip install distributed`") from error
    except (OSError, ValueError) as error:
        raise SignPerceptionError(f"no Dask scheduler at {address}: {error}") from error
    stack.enter_context(parallel_config(backend="dask", wait_for_workers_timeout=CONNECT_TIMEOUT_S))
