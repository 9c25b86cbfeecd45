"""The state behind both pages, and the commands that the pages can send."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from threading import Lock
from typing import Any, Protocol

from sign_perception.web.channel import Channel
from sign_perception.web.operator_state import OperatorState
from sign_perception.web.visitor_state import VisitorState


class Commands(Protocol):
    """What the pages ask of the robot. The server's thread calls these, so none may block."""

    def answer_question(self, question_id: str, text: str) -> None: ...
    def ask_question(self, question: dict[str, Any]) -> None: ...
    def teach_sign(self, label: str) -> None: ...
    def forget_sign(self, label: str) -> None: ...
    def undo_teaching(self) -> None: ...
    def simulate_signing(self, text: str) -> None: ...


class Screen:
    def __init__(self) -> None:
        self.visitor, self.operator = VisitorState(), OperatorState()
        self.visitor_view, self.operator_view = Channel(), Channel()
        self.preview, self.annotated = Channel(), Channel()
        self._lock = Lock()
        self.refresh_views()

    @contextmanager
    def edit_state(self) -> Iterator[None]:
        """Lock `visitor` and `operator` for a change, and then send the result to the pages."""
        with self._lock:
            yield
            if not self.visitor.shows_picture:
                self.preview.publish_change(b"")
            status = self.visitor.status
            operator_view = self.operator.build_view() | {"status": status and asdict(status)}
            self.visitor_view.publish_change(json.dumps(self.visitor.build_view()).encode())
            self.operator_view.publish_change(json.dumps(operator_view).encode())

    def refresh_views(self) -> None:
        """Apply the changes that depend only on time, such as the expiry of feedback."""
        with self.edit_state():
            pass

    def set_preview(self, jpeg: bytes) -> None:
        with self._lock:
            if self.visitor.shows_picture:
                self.preview.publish_content(jpeg)
