"""The HTTP server, which runs in a thread of its own."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import NamedTuple

from aiohttp import web

from sign_perception.core.errors import SignPerceptionError
from sign_perception.web.access import OPERATOR_PATH, AccessGuard, load_tokens
from sign_perception.web.routes import Routes

WILDCARD_ADDRESSES = ("0.0.0.0", "::")


class PageUrls(NamedTuple):
    visitor: str
    operator: str


@contextmanager
def serve_pages(routes: Routes, host: str, port: int) -> Iterator[PageUrls]:
    """Serve `routes` until the block ends. A `port` of 0 selects a free one."""
    with _open_socket(host, port) as listener:
        tokens = load_tokens(host)
        # The access log is off because URLs contain tokens.
        runner = web.AppRunner(routes.build_application(AccessGuard(host, tokens)), access_log=None)
        loop = asyncio.new_event_loop()
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.SockSite(runner, listener).start())
        thread = Thread(target=loop.run_forever, name="screen server")
        thread.start()
        try:
            origin = _format_origin(*listener.getsockname()[:2])
            yield PageUrls(
                _add_token(f"{origin}/", tokens.visitor),
                _add_token(f"{origin}{OPERATOR_PATH}", tokens.operator),
            )
        finally:
            asyncio.run_coroutine_threadsafe(_stop_runner(runner), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


def _open_socket(host: str, port: int) -> socket.socket:
    if not host:  # The socket API would read it as every interface.
        raise SignPerceptionError("screen_host is empty: use 0.0.0.0 to listen on every interface")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError, ValueError) as error:
        raise SignPerceptionError(
            f"cannot listen on screen_host {host!a} and screen_port {port}: {error}"
        ) from error


async def _stop_runner(runner: web.AppRunner) -> None:
    """Cancel the open polls first, since the runner would wait for them to time out."""
    for task in asyncio.all_tasks() - {asyncio.current_task()}:
        task.cancel()
    await runner.cleanup()


def _format_origin(address: str, port: int) -> str:
    if address in WILDCARD_ADDRESSES:
        address = socket.gethostname()
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def _add_token(url: str, token: str) -> str:
    return f"{url}?token={token}" if token else url
