"""A screen server without ROS, whose state a test sets directly."""

import json
import urllib.error
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlsplit

from sign_perception.core.event import Event
from sign_perception.dialogue.messages import SignerStatus
from sign_perception.web.routes import Routes
from sign_perception.web.screen import Screen
from sign_perception.web.server import serve_pages
from sign_perception.web.visitor_state import ShownQuestion

PRESENT = SignerStatus(present=True, signer_id=1, framing="ok")
NOBODY = SignerStatus(framing="nobody")
TIMEOUT_S = 60


def make_question(prompt="Who?", choices=(), mode="auto", question_id="q1"):
    return ShownQuestion(question_id, prompt, tuple(choices), mode, 20.0, "ase", remaining_s=13)


def make_screen_event(kind, text="", **fields):
    return Event(kind=kind, text=text, confidence=0.9, start=0, end=1, **{"signer_id": 1, **fields})


class CommandRecorder:
    """Implements `Commands` by appending (method name, *arguments) to `calls`."""

    def __init__(self):
        self.calls = []

    def __getattr__(self, name):
        return lambda *arguments: self.calls.append((name, *arguments))


class ServedScreen:
    def __init__(self, screen, commands, urls):
        self.screen, self.calls, self.urls = screen, commands.calls, urls

    def show(self, status=PRESENT, question=None, *, statement="", event=None, answer=None):
        """Set the whole state that the recognizer would publish."""
        with self.screen.edit_state():
            self.screen.visitor.set_status(status)
            self.screen.visitor.set_question(question)
            self.screen.visitor.set_statement(statement)
            for state in (self.screen.visitor, self.screen.operator):
                if event:
                    state.add_event(event)
                if answer:
                    state.add_answer(answer)


@contextmanager
def serve_screen(host="127.0.0.1", port=0, language="en"):
    screen, commands = Screen(), CommandRecorder()
    with serve_pages(Routes(screen, commands, language), host, port) as urls:
        yield ServedScreen(screen, commands, urls)


def send_request(page_url, path, body=None, **headers):
    """Request `path` as the page at `page_url` does, and return (status, content, headers)."""
    url = urlsplit(page_url)
    origin = f"http://{url.netloc}"
    target = f"{origin}{path}{'&' if '?' in path else '?'}{url.query}"
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    headers = {name: value for name, value in {"Origin": origin, **headers}.items() if value}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(urllib.request.Request(target, data, headers), timeout=TIMEOUT_S)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read(), response.headers
