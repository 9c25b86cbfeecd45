"""The ROS 2 nodes. Only this package imports rclpy."""

import sys
import traceback
from types import TracebackType

_previous_excepthook = sys.excepthook


def describe_import_error(error: ImportError) -> str:
    return (
        f"{error}. This node runs under {sys.executable}, which lacks that dependency. Run "
        f"`{sys.executable} -m sign_perception doctor`, and build the package with the "
        "interpreter that has the dependencies: `python -m colcon build`."
    )


def _report_import_error(
    error_type: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Name the interpreter when a node cannot import a dependency.

    A node imports its dependencies before its `main` runs, so only this hook sees the error for
    every node. All other exceptions go to the previous hook.
    """
    packages = (frame.f_globals.get("__package__") for frame, _ in traceback.walk_tb(trace))
    if isinstance(error, ImportError) and __name__ in packages:
        print(f"sign_perception: {describe_import_error(error)}", file=sys.stderr)
    else:
        _previous_excepthook(error_type, error, trace)


sys.excepthook = _report_import_error
