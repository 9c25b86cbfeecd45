"""The base class of all nodes, and the function that runs a node as a process."""

import re
import signal
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import Any

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.settings import Setting
from sign_perception.nodes import describe_import_error
from sign_perception.nodes.support.log_forwarding import escape_text, forward_python_logging
from sign_perception.nodes.support.parameters import convert_parameter, make_descriptor

POLL_PERIOD_S = 0.1
"""The longest time for which a loop blocks before it checks whether to stop."""
EXECUTOR_TIMEOUT_S = 1.0
"""Each return of the executor costs about 0.5 ms, so it is woken to stop instead of polling."""
DISCOVERY_DELAY_S = 3.5
"""Fast DDS repeats a lost announcement after 3 s. Until then, two nodes may be unmatched."""
THROTTLE_PERIOD_S = 10.0
MAX_THROTTLED_WARNINGS = 10
INTERNAL_ERROR = "internal error"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class BaseNode(Node):
    """A node whose callbacks run on an executor thread, and `run_loop` on the main thread."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._warning_times_s: dict[str, float] = {}

    def start_up(self) -> None:
        """Finish the initialisation before the first callback runs."""

    def run_loop(self, stop: Event) -> None:
        """Do the node's work until `stop` is set or the work is finished."""
        stop.wait()

    def shut_down(self) -> None:
        """Release resources after the last callback has run."""

    def declare_settings(self, settings: Sequence[Setting[Any]]) -> dict[str, Any]:
        """Declare `settings` as parameters, and return their values by name."""
        for setting in settings:
            descriptor = make_descriptor(setting, read_only=not setting.live)
            self.declare_parameter(setting.name, setting.default, descriptor)
        return self.read_settings(settings)

    def read_settings(self, settings: Sequence[Setting[Any]]) -> dict[str, Any]:
        """Return the validated values of the declared `settings` by name."""
        return {
            setting.name: convert_parameter(setting, self.get_parameter(setting.name).value)
            for setting in settings
        }

    def watch_settings(
        self, settings: Sequence[Setting[Any]], apply_settings: Callable[..., None]
    ) -> None:
        """Call `apply_settings` with each change of `settings`, as keyword arguments.

        If it raises an exception, the change is refused and the parameters keep their values.
        """
        settings_by_name = {setting.name: setting for setting in settings}

        def handle_parameters(parameters: list[Parameter]) -> SetParametersResult:
            try:
                changes = {
                    parameter.name: convert_parameter(setting, parameter.value)
                    for parameter in parameters
                    if (setting := settings_by_name.get(parameter.name))
                }
                if changes:
                    apply_settings(**changes)
            except Exception as error:
                return SetParametersResult(successful=False, reason=describe_error(error))
            return SetParametersResult(successful=True)

        self.add_on_set_parameters_callback(handle_parameters)

    def create_steady_timer(self, period_s: float, callback: Callable[[], None]) -> None:
        """Create a timer that also fires while simulated time is paused."""
        self.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def get_time_s(self) -> float:
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def log_throttled_warning(self, message: str) -> None:
        """Log `message` at most once in `THROTTLE_PERIOD_S`, ignoring the numbers in it."""
        key, now_s = re.sub(r"\d+", "", message), time.monotonic()
        recent_times_s = {
            logged_key: time_s
            for logged_key, time_s in self._warning_times_s.items()
            if now_s - time_s < THROTTLE_PERIOD_S
        }
        if key not in recent_times_s and len(recent_times_s) < MAX_THROTTLED_WARNINGS:
            self._warning_times_s = recent_times_s | {key: now_s}
            self.get_logger().warning(escape_text(message))

    @contextmanager
    def log_errors(self) -> Iterator[None]:
        """Log an exception as a throttled warning, so that one bad input never ends the node."""
        try:
            yield
        except Exception as error:
            self.log_throttled_warning(describe_error(error))


def describe_error(error: Exception) -> str:
    """Return one line for a log or a response. An unexpected `error` includes its location."""
    if isinstance(error, SignPerceptionError | OSError | UnicodeError):
        return escape_text(str(error))
    if isinstance(error, ImportError):
        return describe_import_error(error)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return escape_text(f"{INTERNAL_ERROR} at {frame.filename}:{frame.lineno}: {error!r}")


def run_node(make_node: Callable[[], BaseNode], args: list[str] | None = None) -> int:
    """Run a node until it finishes or receives SIGINT or SIGTERM, and return the exit status."""
    stop = Event()
    for signal_number in STOP_SIGNALS:
        signal.signal(signal_number, lambda *_: stop.set())
    try:
        _initialize_ros(args)
        _spin_node(make_node(), stop)
    except (SignPerceptionError, OSError) as error:
        get_logger("sign_perception").fatal(describe_error(error))
        return 1
    finally:
        rclpy.try_shutdown()
        # Under `ros2 launch`, Ctrl-C arrives twice, possibly while the interpreter exits.
        for signal_number in STOP_SIGNALS:
            signal.signal(signal_number, signal.SIG_IGN)
    return 0


def _initialize_ros(args: list[str] | None) -> None:
    try:
        rclpy.init(args=args, signal_handler_options=SignalHandlerOptions.NO)
    except (RuntimeError, TypeError, UnicodeError) as error:
        raise SignPerceptionError(f"invalid ROS arguments or parameter file: {error}") from error


def _spin_node(node: BaseNode, stop: Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)

    def spin_executor() -> None:
        while not stop.is_set():
            with node.log_errors():
                executor.spin_once(EXECUTOR_TIMEOUT_S)

    with forward_python_logging(node.get_logger()):
        node.start_up()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(spin_executor)
            try:
                node.run_loop(stop)
            finally:
                stop.set()
                executor.create_task(lambda: None)  # `spin_once` returns only after some work.
        node.shut_down()
    node.destroy_node()
