"""The cost of one `sign-perception` command, from start to exit."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    """It includes the worker processes."""
    memory_mb: int
    status: int

    def __str__(self) -> str:
        return (
            f"{self.wall_s:.2f} s, {self.cpu_s:.1f} s of CPU, {self.memory_mb} MB, "
            f"status {self.status}"
        )


def measure_command(
    arguments: Sequence[object], checkout: Path | None = None, cache_directory: Path | None = None
) -> Cost:
    """Run the command of `checkout`, by default of the current directory, without its output."""
    command = [sys.executable, "-m", "sign_perception", *map(str, arguments)]
    environment = os.environ | ({"XDG_CACHE_HOME": str(cache_directory)} if cache_directory else {})
    start_s, null = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen(command, stdout=null, stderr=null, env=environment, cwd=checkout)
    _, status, usage = os.wait4(process.pid, 0)
    return Cost(
        time.monotonic() - start_s,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss >> 10,
        os.waitstatus_to_exitcode(status),
    )
