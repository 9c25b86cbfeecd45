"""The HTTP interface: access control, limits, long polling and commands."""

import json
import socket
import stat
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import urlsplit

import pytest

from sign_perception import SignPerceptionError
from sign_perception.web import access, channel
from sign_perception.web.routes import MAX_BODY_BYTES
from support.screen import NOBODY, PRESENT, TIMEOUT_S, make_question, send_request, serve_screen

OTHER_HOST = "127.0.0.2"
"""A loopback address, which needs tokens like every address but the default."""


@pytest.fixture
def served():
    with serve_screen() as served:
        yield served


def ask_question(served, **fields):
    """Show a question, and return the path that answers it."""
    served.show(question=(question := make_question(**fields)))
    return f"/answer?question={question.key}"


def test_a_tapped_choice_is_sent_exactly_as_listed(served):
    path = ask_question(served, choices=["Marco", " Ruiz,  Fátima"])
    assert send_request(served.urls.visitor, path, {"choice": 1})[0] == 204
    assert served.calls == [("answer_question", "q1", " Ruiz,  Fátima")]


def test_a_late_tap_does_not_answer_a_newer_question(served):
    path = ask_question(served, choices=["Yes", "No"])
    ask_question(served, prompt="Delete it?", choices=["Yes", "No"])
    assert send_request(served.urls.visitor, path, {"choice": 0})[0] == 409
    assert served.calls == []


@pytest.mark.parametrize(
    ("fields", "body", "expected_status"),
    [
        ({"choices": ["a"]}, {"choice": 1}, 400),
        ({"choices": ["a"]}, {"choice": -1}, 400),
        ({"choices": ["a"]}, {"text": "b"}, 400),
        ({"mode": "digits"}, {"text": "2b"}, 400),
        ({}, {"text": " "}, 400),
        ({}, {"text": "a" * 201}, 400),
        ({}, b"\xff{", 400),
        ({}, {"text": "a" * MAX_BODY_BYTES}, 413),
    ],
)
def test_an_invalid_answer_is_refused(served, fields, body, expected_status):
    status, _, _ = send_request(served.urls.visitor, ask_question(served, **fields), body)
    assert (status, served.calls) == (expected_status, [])


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": ""},
        {"Host": "other.example", "Origin": "http://other.example"},
    ],
)
def test_another_site_cannot_change_anything(served, headers):
    status, _, _ = send_request(served.urls.operator, "/operator/undo", {}, **headers)
    assert (status, served.calls) == (403, [])


def test_a_foreign_host_name_cannot_read_either(served):
    assert send_request(served.urls.visitor, "/state", Host="other.example")[0] == 403
    assert send_request(served.urls.visitor, "/state", Host="localhost:9")[0] == 200


def test_another_address_requires_a_token_for_each_role():
    with serve_screen(OTHER_HOST) as served:
        visitor_url, operator_url = served.urls
        bare_url = visitor_url.partition("?")[0]
        for path in ("/", "/state", "/static/common.js", "/operator", "/operator/state"):
            urls = (bare_url, f"{bare_url}?token=%C3%B1", visitor_url, operator_url)
            statuses = [send_request(url, path)[0] for url in urls]
            assert statuses == [403, 403, 403 if "operator" in path else 200, 200], path
        assert send_request(visitor_url, "/operator/undo", {})[0] == 403
        assert send_request(visitor_url, "/%6Fperator/undo", {})[0] == 403
        assert send_request(operator_url, "/operator/undo", {}, Host="other.example")[0] == 403
        assert urlsplit(operator_url).query.encode() not in send_request(visitor_url, "/")[1]
        assert served.calls == []


def test_tokens_survive_a_restart_and_are_replaced_once_deleted(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    tokens = access.load_tokens(OTHER_HOST)
    assert access.load_tokens(OTHER_HOST) == tokens
    for path in tmp_path.rglob("*.token"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        path.unlink()
    assert access.load_tokens(OTHER_HOST).visitor != tokens.visitor


def test_an_emptied_token_file_does_not_open_the_pages(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    access.load_tokens(OTHER_HOST)
    next(tmp_path.rglob("*visitor.token")).write_text("")
    with pytest.raises(SignPerceptionError, match="not a valid token"):
        access.load_tokens(OTHER_HOST)


def test_a_poll_returns_on_a_change_and_excess_polls_are_refused(served, monkeypatch):
    monkeypatch.setattr(channel, "POLL_TIMEOUT_S", TIMEOUT_S)
    path = f"/state?after={served.screen.visitor_view.snapshot.version}"
    request_count = access.MAX_CONCURRENT_REQUESTS + 1
    with ThreadPoolExecutor(request_count) as pool:
        polls = as_completed(
            [pool.submit(send_request, served.urls.visitor, path) for _ in range(request_count)]
        )
        assert next(polls).result()[0] == 503
        served.show(statement="Hello")
        assert {json.loads(poll.result()[1])["statement"] for poll in polls} == {"Hello"}


def test_a_client_that_reads_nothing_blocks_no_publisher_and_no_other_client(served):
    served.show()
    served.screen.set_preview(bytes(20_000_000))
    url = urlsplit(served.urls.visitor)
    with socket.create_connection((url.hostname, url.port)) as stalled:
        stalled.sendall(b"GET /picture HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        for index in range(100):
            served.screen.set_preview(b"frame %d" % index)
        assert send_request(served.urls.visitor, "/picture")[1] == b"frame 99"


def test_the_picture_is_served_only_while_someone_is_present(served):
    served.show(PRESENT)
    served.screen.set_preview(b"visitor")
    served.show(NOBODY)
    served.screen.set_preview(b"empty room")
    assert send_request(served.urls.visitor, "/picture")[1] == b""


def test_a_motionless_scene_still_counts_as_new_frames(served):
    served.show()
    served.screen.set_preview(b"same")
    version = send_request(served.urls.visitor, "/picture")[2]["X-Version"]
    served.screen.set_preview(b"same")
    assert send_request(served.urls.visitor, f"/picture?after={version}")[:2] == (200, b"same")


def test_a_channel_has_clients_only_while_it_is_polled(served, monkeypatch):
    assert not served.screen.visitor_view.has_clients
    monkeypatch.setattr(channel, "POLL_TIMEOUT_S", TIMEOUT_S)
    send_request(served.urls.visitor, "/state")
    assert served.screen.visitor_view.has_clients
    monkeypatch.setattr(channel, "POLL_TIMEOUT_S", 0)
    assert not served.screen.visitor_view.has_clients


@pytest.mark.parametrize(("mode", "symbols"), [("letters", "abc"), ("digits", "012")])
def test_the_chart_has_the_symbols_that_the_question_asks_for(served, mode, symbols):
    path = ask_question(served, mode=mode).replace("/answer", "/chart")
    chart = json.loads(send_request(served.urls.visitor, path)[1])
    assert "".join(tile["symbol"] for tile in chart[:3]) == symbols


def test_bad_settings_are_named(served):
    port = urlsplit(served.urls.visitor).port
    for options, message in (
        ({"port": port}, f"screen_port {port}"),
        ({"host": ""}, "screen_host is empty"),
        ({"language": "../en"}, "screen_language is one of en, es"),
    ):
        with pytest.raises(SignPerceptionError, match=message), serve_screen(**options):
            pass
