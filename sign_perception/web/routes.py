"""The HTTP interface of both pages."""

import asyncio
import secrets
from dataclasses import dataclass
from functools import partial
from typing import Annotated, TypeVar

from aiohttp import web
from pydantic import Field, TypeAdapter, ValidationError

from sign_perception import __version__
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.labels import parse_label
from sign_perception.web.access import OPERATOR_PATH, AccessGuard, Handler, add_security_headers
from sign_perception.web.channel import Channel
from sign_perception.web.pages import STATIC_DIRECTORY, build_chart, load_texts, render_page
from sign_perception.web.screen import Commands, Screen
from sign_perception.web.visitor_state import MAX_TEXT_LENGTH, ShownQuestion

Body = TypeVar("Body")

MAX_BODY_BYTES = 16 * 1024
BODY_TIMEOUT_S = 5.0


@dataclass(frozen=True)
class TextBody:
    text: Annotated[str, Field(max_length=MAX_TEXT_LENGTH)] = ""


@dataclass(frozen=True)
class TouchBody(TextBody):
    """The index of a tapped choice, or else the typed `text`."""

    choice: Annotated[int, Field(ge=0)] | None = None


@dataclass(frozen=True)
class QuestionBody:
    prompt: str
    choices: str
    """One choice on each line."""
    mode: str


class Routes:
    def __init__(self, screen: Screen, commands: Commands, language: str) -> None:
        self._screen, self._commands = screen, commands
        self._texts = load_texts(language)
        self._edition = f"{__version__}-{language}"

    def build_application(self, guard: AccessGuard) -> web.Application:
        application = web.Application(
            middlewares=[guard.check_request, _report_bad_input], client_max_size=MAX_BODY_BYTES
        )
        application.on_response_prepare.append(add_security_headers)
        screen, json_type, jpeg_type = self._screen, "application/json", "image/jpeg"
        getters: dict[str, Handler] = {
            "/": partial(self._get_page, "visitor"),
            "/state": partial(self._poll_channel, screen.visitor_view, json_type),
            "/picture": partial(self._poll_channel, screen.preview, jpeg_type),
            "/choices": self._get_choices,
            "/chart": self._get_chart,
            OPERATOR_PATH: partial(self._get_page, "operator"),
            f"{OPERATOR_PATH}/state": partial(self._poll_channel, screen.operator_view, json_type),
            f"{OPERATOR_PATH}/picture": partial(self._poll_channel, screen.annotated, jpeg_type),
        }
        for path, handler in getters.items():
            application.router.add_get(path, handler, allow_head=False)
        application.router.add_post("/answer", self._post_answer)
        application.router.add_post(f"{OPERATOR_PATH}/ask", self._post_question)
        application.router.add_post(f"{OPERATOR_PATH}/teach", self._post_teach)
        application.router.add_post(f"{OPERATOR_PATH}/forget", self._post_forget)
        application.router.add_post(f"{OPERATOR_PATH}/undo", self._post_undo)
        application.router.add_post(f"{OPERATOR_PATH}/simulate", self._post_simulate)
        application.router.add_static("/static", STATIC_DIRECTORY)
        return application

    async def _get_page(self, name: str, request: web.Request) -> web.Response:
        token = request.query.get("token", "")
        html = render_page(name, self._texts, token=token, edition=self._edition)
        return web.Response(text=html, content_type="text/html")

    async def _poll_channel(
        self, channel: Channel, content_type: str, request: web.Request
    ) -> web.Response:
        snapshot = await channel.wait_for_change(request.query.get("after", ""))
        if snapshot is None:
            return web.Response(status=204)
        headers = {"X-Version": snapshot.version, "X-Edition": self._edition}
        return web.Response(body=snapshot.content, content_type=content_type, headers=headers)

    async def _get_choices(self, request: web.Request) -> web.Response:
        query = request.query.get("query", "")[:MAX_TEXT_LENGTH]
        return web.json_response(self._get_open_question(request).find_choices(query))

    async def _get_chart(self, request: web.Request) -> web.Response:
        question = self._get_open_question(request)
        chart = await asyncio.to_thread(
            build_chart, question.language, digits=question.mode == "digits"
        )
        return web.json_response(chart)

    async def _post_answer(self, request: web.Request) -> web.Response:
        touch = await _read_body(request, TouchBody)
        question = self._get_open_question(request)
        text = " ".join(touch.text.split())
        if question.choices:
            if touch.choice is None or touch.choice >= len(question.choices):
                raise SignPerceptionError(f"choice must be an index below {len(question.choices)}")
            text = question.choices[touch.choice]
        elif not text or (question.mode == "digits" and not text.isdecimal()):
            raise SignPerceptionError(f'"{text}" is not an answer in the mode {question.mode}')
        self._commands.answer_question(question.id, text)
        return web.Response(status=204)

    async def _post_question(self, request: web.Request) -> web.Response:
        body = await _read_body(request, QuestionBody)
        choices = [line.strip() for line in body.choices.splitlines() if line.strip()]
        question = {"id": f"operator-{secrets.token_hex(4)}", **vars(body), "choices": choices}
        self._commands.ask_question(question)
        return web.Response(status=204)

    async def _post_teach(self, request: web.Request) -> web.Response:
        label = parse_label((await _read_body(request, TextBody)).text)
        self._commands.teach_sign(label)
        with self._screen.edit_state():
            self._screen.operator.set_teaching_notice("waiting", label)
        return web.Response(status=204)

    async def _post_forget(self, request: web.Request) -> web.Response:
        self._commands.forget_sign(parse_label((await _read_body(request, TextBody)).text))
        return web.Response(status=204)

    async def _post_undo(self, _: web.Request) -> web.Response:
        self._commands.undo_teaching()
        return web.Response(status=204)

    async def _post_simulate(self, request: web.Request) -> web.Response:
        self._commands.simulate_signing((await _read_body(request, TextBody)).text)
        return web.Response(status=204)

    def _get_open_question(self, request: web.Request) -> ShownQuestion:
        question = self._screen.visitor.question
        if question is None or question.key != request.query.get("question"):
            raise web.HTTPConflict(text="That question is no longer open.")
        return question


async def _read_body(request: web.Request, body_type: type[Body]) -> Body:
    try:
        content = await asyncio.wait_for(request.read(), BODY_TIMEOUT_S)
        return TypeAdapter(body_type).validate_json(content)
    except (asyncio.TimeoutError, ConnectionError) as error:
        raise web.HTTPRequestTimeout from error
    except ValidationError as error:
        details = error.errors()[0]
        location = ".".join(map(str, details["loc"])) or "body"
        raise SignPerceptionError(f"{location}: {details['msg']}") from error


@web.middleware
async def _report_bad_input(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except SignPerceptionError as error:
        raise web.HTTPBadRequest(text=str(error)) from error
