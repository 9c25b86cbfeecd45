"""Nodes as child processes on an isolated ROS graph, for machines without `ros2 launch`."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from sign_perception.core.errors import SignPerceptionError

STOP_TIMEOUT_S = 5.0
DOMAIN_IDS = range(1, 102)
"""The ids whose ports are outside Linux's ephemeral range, except for the default id 0."""


def make_isolated_environment() -> dict[str, str]:
    """Return the variables for a ROS graph on this machine only, in another domain than now."""
    current_id = os.environ.get("ROS_DOMAIN_ID")
    other_ids = [domain_id for domain_id in map(str, DOMAIN_IDS) if domain_id != current_id]
    environment = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_DOMAIN_ID": random.choice(other_ids),
        "ROS_STATIC_PEERS": "",
        "ROS_DISCOVERY_SERVER": "",
    }
    if os.environ.get("ROS_DISTRO") == "humble":
        environment["ROS_LOCALHOST_ONLY"] = "1"
    return environment


@contextmanager
def start_node_process(
    name: str, parameters: dict[str, Any]
) -> Iterator["subprocess.Popen[bytes]"]:
    """Run the node `name` until the block ends."""
    command = [sys.executable, "-m", f"sign_perception.nodes.{name}", "--ros-args"]
    for key, value in parameters.items():
        command += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
    with subprocess.Popen(command) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(STOP_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                process.kill()


class NodeProcesses:
    """A group of node processes that stop together."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def start_node(self, name: str, parameters: dict[str, Any]) -> None:
        self._processes[name] = self._stack.enter_context(start_node_process(name, parameters))

    def check_for_exit(self) -> bool:
        """Return whether a node has exited, or raise `SignPerceptionError` if one has failed."""
        exit_statuses = {name: process.poll() for name, process in self._processes.items()}
        if failed_names := [name for name, status in exit_statuses.items() if status]:
            raise SignPerceptionError(f"the {failed_names[0]} node failed: see its message above")
        return 0 in exit_statuses.values()

    def close(self) -> None:
        for process in self._processes.values():
            process.terminate()  # All nodes shut down in parallel before the first is awaited.
        self._stack.close()
