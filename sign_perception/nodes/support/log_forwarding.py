"""Forward the package's Python logging to a ROS logger, and so to /rosout."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

PACKAGE_LOGGER = logging.getLogger("sign_perception")


def escape_text(text: str) -> str:
    """Escape NUL characters and surrogates, which a ROS string cannot contain."""
    return text.replace("\0", r"\0").encode(errors="backslashreplace").decode()


class _RosLogHandler(logging.Handler):
    def __init__(self, ros_logger: Any) -> None:
        super().__init__()
        self._ros_logger = ros_logger

    def emit(self, record: logging.LogRecord) -> None:
        message = escape_text(record.getMessage())
        # rclpy allows only one severity for each call site.
        if record.levelno >= logging.ERROR:
            self._ros_logger.error(message)
        elif record.levelno >= logging.WARNING:
            self._ros_logger.warning(message)
        else:
            self._ros_logger.info(message)


@contextmanager
def forward_python_logging(ros_logger: Any) -> Iterator[None]:
    """Send records of level INFO and above to `ros_logger`, and to no other handler."""
    handler, previous_level = _RosLogHandler(ros_logger), PACKAGE_LOGGER.level
    PACKAGE_LOGGER.addHandler(handler)
    PACKAGE_LOGGER.setLevel(logging.INFO)
    PACKAGE_LOGGER.propagate = False
    try:
        yield
    finally:
        PACKAGE_LOGGER.removeHandler(handler)
        PACKAGE_LOGGER.setLevel(previous_level)
        PACKAGE_LOGGER.propagate = True
