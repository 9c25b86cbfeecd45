"""What the operator's page shows: diagnostics, recent events and answers, and the taught signs."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sign_perception.core.config.teaching import TeachingConfig
from sign_perception.core.event import Event
from sign_perception.dialogue.messages import Answer
from sign_perception.web.visitor_state import MAX_TEXT_LENGTH, TEACHING_REASONS

MAX_LOG_ENTRIES = 30
STALE_REPORT_S = 5.0
"""A node whose latest diagnostics are older than this is shown as not running."""
REQUIRED_NODES = ("tracker", "recognizer")


@dataclass(frozen=True)
class NodeReport:
    level: str
    """One of "ok", "warning", "error" and "stopped"."""
    message: str
    values: dict[str, str]


class OperatorState:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.take_counts: dict[str, int] = {}
        self.has_simulator = False
        self._reports: dict[str, tuple[float, NodeReport]] = {}
        self._log: deque[dict[str, Any]] = deque(maxlen=MAX_LOG_ENTRIES)
        self._teaching_notice: dict[str, str] | None = None
        self._notice_time_s = -math.inf

    def add_report(self, node_name: str, report: NodeReport) -> None:
        self._reports[node_name] = self._clock(), report

    def set_teaching_notice(self, kind: str, text: str) -> None:
        """Set the outcome of the latest teaching request. `kind` is a key of the page's texts."""
        self._teaching_notice = {"kind": kind, "text": text}
        self._notice_time_s = self._clock()

    def add_event(self, event: Event) -> None:
        if event.kind == "taught":
            self.set_teaching_notice("taught", event.text)
        elif event.reason in TEACHING_REASONS:
            rival = event.alternatives[0][0] if event.alternatives else ""
            self.set_teaching_notice(event.reason, rival)
        if event.kind != "letter":
            self._add_log_entry(event.kind, event)

    def add_answer(self, answer: Answer) -> None:
        self._add_log_entry(answer.status, answer, answer.by)

    def build_view(self) -> dict[str, Any]:
        """Return the page's content as JSON-compatible values."""
        reports = dict.fromkeys(REQUIRED_NODES, NodeReport("stopped", "", {}))
        for name, (time_s, report) in self._reports.items():
            if self._clock() - time_s < STALE_REPORT_S:
                reports[name] = report
        has_notice = self._clock() - self._notice_time_s < TeachingConfig.timeout_s
        notice = self._teaching_notice if has_notice else None
        if reports["recognizer"].values.get("teaching_enabled") == "False":
            notice = {"kind": "disabled", "text": ""}
        return {
            "nodes": [{"name": name, **vars(report)} for name, report in reports.items()],
            "log": list(self._log),
            "taught": sorted(self.take_counts.items()),
            "teaching": notice,
            "simulator": self.has_simulator,
        }

    def _add_log_entry(self, kind: str, result: Event | Answer, by: str = "") -> None:
        entry = {
            "time": time.strftime("%H:%M:%S"),
            "kind": kind,
            "by": by,
            "text": result.text[:MAX_TEXT_LENGTH],
            "confidence": result.confidence,
            "reason": result.reason[:MAX_TEXT_LENGTH],
            "alternatives": [
                (text[:MAX_TEXT_LENGTH], score) for text, score in result.alternatives
            ],
        }
        self._log.appendleft(entry)
