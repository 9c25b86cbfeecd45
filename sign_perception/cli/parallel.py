"""Use of several cores by a command: worker processes for a list, and a thread for a stream."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from typing import Any, TypeVar

from sign_perception.core.errors import SignPerceptionError

Item = TypeVar("Item")
Result = TypeVar("Result")

PREFETCH_COUNT = 4

_worker_function: Callable[[Any], Any]


def map_in_processes(
    function: Callable[[Item], Result], items: Sequence[Item], worker_count: int
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each of `items`, in order.

    The workers are forked, so they share the models that are already loaded and start at once.
    They exit when this generator is closed or this process dies.
    """
    pipe = os.pipe()
    context = multiprocessing.get_context("fork")
    executor = ProcessPoolExecutor(worker_count, context, _start_worker, (function, *pipe))
    try:
        for future in [executor.submit(_run_job, item) for item in items]:
            yield future.result()
    except BrokenProcessPool as error:
        raise SignPerceptionError("a worker process died, possibly for lack of memory") from error
    finally:
        for descriptor in pipe:
            os.close(descriptor)
        executor.shutdown()


def prefetch_items(items: Generator[Item, None, None]) -> Generator[Item, None, None]:
    """Yield `items`, none of which is None, while a thread produces the next few."""
    with closing(items), ThreadPoolExecutor(1) as executor:
        futures = deque(executor.submit(next, items, None) for _ in range(PREFETCH_COUNT))
        while (item := futures.popleft().result()) is not None:
            futures.append(executor.submit(next, items, None))
            yield item


def _start_worker(function: Callable[[Any], Any], read_end: int, write_end: int) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.close(write_end)
    threading.Thread(target=_exit_at_end_of_file, args=(read_end,), daemon=True).start()


def _exit_at_end_of_file(descriptor: int) -> None:
    os.read(descriptor, 1)
    os._exit(0)


def _run_job(item: Any) -> Any:
    return _worker_function(item)
