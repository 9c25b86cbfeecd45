"""The status of a node on /diagnostics, published once a second."""

import time
from collections.abc import Callable, Mapping
from statistics import median
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from sign_perception.core import topics
from sign_perception.nodes.support.base import BaseNode
from sign_perception.nodes.support.log_forwarding import escape_text


class DiagnosticReport(NamedTuple):
    """The level is OK if `problem` is empty, and otherwise ERROR if `is_error` or else WARN."""

    problem: str
    values: Mapping[str, object]
    is_error: bool = False


class DiagnosticsPublisher:
    def __init__(self, node: BaseNode, build_report: Callable[[], DiagnosticReport]) -> None:
        self._node = node
        self._build_report = build_report
        self._publisher = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        self._latencies_s: list[float] = []
        self._period_start_s = time.monotonic()
        self.rate_hz = 0.0
        node.create_steady_timer(1.0, self._publish_status)

    def record_frame(self, stamp_s: float) -> None:
        self._latencies_s.append(self._node.get_time_s() - stamp_s)

    def _publish_status(self) -> None:
        latencies_s, self._latencies_s = self._latencies_s, []
        period_start_s, self._period_start_s = self._period_start_s, time.monotonic()
        self.rate_hz = len(latencies_s) / (self._period_start_s - period_start_s)
        report = self._build_report()
        values = {**report.values, "rate_hz": round(self.rate_hz, 1)}
        if latencies_s:
            values["latency_ms"] = round(1000 * median(latencies_s), 1)
        problem_level = DiagnosticStatus.ERROR if report.is_error else DiagnosticStatus.WARN
        status = DiagnosticStatus(
            level=problem_level if report.problem else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            message=escape_text(report.problem) or "running",
            hardware_id="sign_perception",
            values=[KeyValue(key=key, value=escape_text(str(values[key]))) for key in values],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
