"""Access control: tokens, the Host and Origin headers, and the limit on concurrent requests."""

import ipaddress
import secrets
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from aiohttp import web
from platformdirs import user_data_path

from sign_perception.core import settings
from sign_perception.core.errors import SignPerceptionError
from sign_perception.core.files import write_atomically

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

OPERATOR_PATH = "/operator"
LOOPBACK_NAMES = {"127.0.0.1", "::1", "localhost"}
TOKEN_BYTES = 16
MAX_PAGES = 8
MAX_CONCURRENT_REQUESTS = 4 * MAX_PAGES
"""A page has two polls open at all times, and briefly two more requests while it loads."""
SECURITY_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src blob: data:; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Tokens:
    """The operator's token also opens the visitor's page. Empty tokens are not checked."""

    visitor: str = ""
    operator: str = ""


def load_tokens(host: str) -> Tokens:
    """Return the tokens that `host` requires, creating them on first use.

    They are stored, so that an open page keeps working after the node has restarted.
    """
    if host == settings.SCREEN_HOST.default:
        return Tokens()
    return Tokens(_load_token("visitor"), _load_token("operator"))


def _load_token(role: str) -> str:
    path = user_data_path("sign_perception") / f"screen-{role}.token"
    if not path.exists():
        with write_atomically(path, private=True) as file:
            file.write(secrets.token_hex(TOKEN_BYTES).encode())
    token = path.read_bytes().strip()
    if len(token) < 2 * TOKEN_BYTES or not token.isalnum():
        raise SignPerceptionError(f"{path}: not a valid token: delete the file to get a new one")
    return token.decode()


class AccessGuard:
    def __init__(self, host: str, tokens: Tokens) -> None:
        self._tokens = tokens
        self._host_names = set(LOOPBACK_NAMES)
        if tokens.visitor:
            machine_name = socket.gethostname().lower()
            self._host_names |= {host.lower(), machine_name, f"{machine_name}.local"}
        self._request_count = 0

    @web.middleware
    async def check_request(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Refuse `request` with status 403 or 503, or else pass it to `handler`."""
        if not self._has_valid_token(request):
            raise web.HTTPForbidden(text="Open the URL that the screen node logs, with its token.")
        host = request.headers.get("Host", "")
        if not self._is_known_host(host):
            raise web.HTTPForbidden(text="The Host header does not name this server.")
        origin = request.headers.get("Origin")
        if request.method != "GET" and origin not in (f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="The Origin header does not name this server.")
        if self._request_count >= MAX_CONCURRENT_REQUESTS:
            raise web.HTTPServiceUnavailable(text="Too many pages are open: close one.")
        self._request_count += 1
        try:
            return await handler(request)
        finally:
            self._request_count -= 1

    def _has_valid_token(self, request: web.Request) -> bool:
        if not self._tokens.visitor:
            return True
        valid_tokens = [self._tokens.operator]
        if not request.path.startswith(OPERATOR_PATH):
            valid_tokens.append(self._tokens.visitor)
        token = request.query.get("token", "")
        return token.isascii() and any(
            secrets.compare_digest(token, valid_token) for valid_token in valid_tokens
        )

    def _is_known_host(self, host: str) -> bool:
        """Refuse foreign DNS names, by which another site could reach this server as its own."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._host_names or bool(
                self._tokens.visitor and ipaddress.ip_address(name)
            )
        except ValueError:
            return False


async def add_security_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(SECURITY_HEADERS)
