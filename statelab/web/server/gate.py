"""What every request passes first: the checks on its host, its origin and its class code.

A visitor gives the code once, in a link or in a form, and is sent on to the same address with a cookie.
"""

import hashlib
import logging
import secrets
from contextlib import suppress
from string import Template
from urllib.parse import parse_qs, quote, unquote_plus

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from statelab.paths import ASSETS
from statelab.web.server.access import PUBLIC_URL, Access, host_of, is_loopback, plain

CODE_FIELD = "class_code"  # in a link and in the form
_COOKIE_SECONDS = 180 * 24 * 3600  # a term
_LONGEST_FORM = 1024  # bytes
_UNCACHED = {"Cache-Control": "no-store"}
_WRONG_CODE = "That is not this class's code. It may have changed."
_NAME_THE_ADDRESS = f"Whoever runs the server can name its address with --public-url or {PUBLIC_URL}."


class Gate:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp | None = None
        if scope["type"] == "http":
            answer = await self._answer_request(Request(scope, receive))
        elif scope["type"] == "websocket":
            answer = None if self._admits_socket(HTTPConnection(scope)) else WebSocketClose()
            # Streamlit would check the origin again, by asking an outside service for this machine's public address.
            scope = {**scope, "headers": [header for header in scope["headers"] if header[0] != b"origin"]}
        await (answer or self.app)(scope, receive, send)

    def _is_at_our_address(self, connection: HTTPConnection) -> bool:
        """Another ASGI server, such as uvicorn's own command, may listen more widely than Streamlit's settings say."""
        arrived_at, _ = connection.scope["server"]
        return (self.access.is_shared or is_loopback(arrived_at)) and self.access.answers_to(_host(connection))

    def _is_valid(self, ticket: str) -> bool:
        return self.access.code is None or secrets.compare_digest(ticket.encode(), _ticket(self.access.code).encode())

    def _is_admitted(self, connection: HTTPConnection) -> bool:
        return self._is_valid(connection.cookies.get(_cookie_name(connection), ""))

    def _admits_socket(self, connection: HTTPConnection) -> bool:
        """A browser lets any page open a WebSocket to any server, and names that page's origin."""
        origin = connection.headers.get("origin")
        if origin and host_of(origin) != _host(connection) and not self.access.is_own_name(host_of(origin)):
            logging.getLogger(__name__).warning("Refused a page at %r. %s", origin, _NAME_THE_ADDRESS)
            return False
        return self._is_at_our_address(connection) and self._is_admitted(connection)

    async def _answer_request(self, request: Request) -> Response | None:
        """None lets the request through."""
        if not self._is_at_our_address(request):
            return PlainTextResponse(f"Statelab does not answer at this address. {_NAME_THE_ADDRESS}", 403, _UNCACHED)
        offered = await _offered_code(request)
        if offered is None:
            return None if self._is_admitted(request) else _form()
        if self._is_admitted(request):
            return _onward(request)
        if self._is_valid(_ticket(offered)):
            return _onward(request, _ticket(offered))
        return _form(_WRONG_CODE)


def _host(connection: HTTPConnection) -> str:
    return host_of("//" + connection.headers.get("host", ""))


def _ticket(code: str) -> str:
    """What the cookie holds."""
    return hashlib.sha256(plain(code).encode()).hexdigest()


def _cookie_name(connection: HTTPConnection) -> str:
    """Browsers keep one cookie of a name for all of a host's ports, and two classes may share a host."""
    _, _, port = connection.headers.get("host", "").rpartition(":")
    return f"statelab-class-{port}" if port.isdecimal() else "statelab-class"


async def _offered_code(request: Request) -> str | None:
    if request.method != "POST" or request.headers.get("content-type") != "application/x-www-form-urlencoded":
        return request.query_params.get(CODE_FIELD)
    body = b""
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LONGEST_FORM:
                return ""
    return parse_qs(body.decode("latin-1")).get(CODE_FIELD, [""])[0]


def _form(complaint: str = "") -> Response:
    page = Template((ASSETS / "class_code.html").read_text(encoding="utf-8"))
    return HTMLResponse(page.substitute(field=CODE_FIELD, complaint=complaint), 403, _UNCACHED)


def _onward(request: Request, ticket: str | None = None) -> Response:
    """To the same address, less the code.

    A proxy may put a prefix before the path. So the address is relative, and the cookie names no path, which
    makes the browser keep it for the page's folder and not show it to the other servers behind that proxy.
    """
    _, _, page = request.scope["path"].rpartition("/")
    fields = request.scope["query_string"].decode("latin-1").split("&")
    query = "&".join(field for field in fields if unquote_plus(field.partition("=")[0]) != CODE_FIELD)
    response = RedirectResponse(f"./{quote(page)}?{query}" if query else f"./{quote(page)}", 303, _UNCACHED)
    if ticket:
        is_encrypted = request.scope["scheme"] == "https"
        response.set_cookie(
            _cookie_name(request), ticket, _COOKIE_SECONDS, path=None, secure=is_encrypted, httponly=True
        )
    return response
