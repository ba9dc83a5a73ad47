"""The server's own addresses, its headers, and what it does on starting."""

import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from statelab.runs import process_memory
from statelab.runs.foreground import FOREGROUND
from statelab.web.server import channel, copies, films, housekeeping, scripts, starting
from statelab.web.server.gate import Gate
from statelab.web.server.receiving import Receiving

# Whatever ends up in a page, the browser will not fetch it from another host.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def routes() -> list[BaseRoute]:
    return [
        WebSocketRoute(scripts.base() + "/live/{token}", channel.connect),
        Route(scripts.base() + "/film/{token}/{panel}", films.serve),
        Route(scripts.base() + copies.PATH + "{token}/{part}", copies.send),
        Route(scripts.base() + copies.PATH + "{token}/{part}", copies.take, methods=["PUT"]),
        Route(scripts.base() + "/{version}/{name:path}", scripts.serve),
    ]


class _Headers:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                if headers.get("content-type", "").startswith("text/html"):
                    headers["Link"] = scripts.preloads()
            await send(message)

        await self.app(scope, receive, with_headers)


def _carries_pages(scope: Scope) -> bool:
    return bool(scope.get("path", "").endswith("/_stcore/stream"))


class _NotingMessages:
    """Those of Streamlit's own connection, which carries the pages."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def noting(message: Message) -> None:
            FOREGROUND.note_message()
            await send(message)

        await self.app(scope, receive, noting if _carries_pages(scope) else send)


class _SendingAtOnce:
    """Turns off Nagle's algorithm for the live connection, where it holds a frame back for 40 ms after a status.

    asyncio does so itself, but not for a socket that is made as Streamlit makes its own. ASGI has no way to it,
    so this goes through Uvicorn's connection. A page is a hundred small messages, which are better gathered.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not _carries_pages(scope):
            with suppress(AttributeError, OSError):  # another server, or no TCP socket
                connection: Any = receive
                connection.__self__.transport.get_extra_info("socket").setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        await self.app(scope, receive, send)


def middleware() -> list[Middleware]:
    starting.memory_budget()  # a bad one ends the command here, with a message
    return [
        Middleware(Gate, starting.this_server()),
        Middleware(_SendingAtOnce),
        Middleware(_Headers),
        Middleware(Receiving),
        Middleware(_NotingMessages),
    ]


def keep_uploads_in_memory() -> None:
    """Starlette would write any upload over 1 MB to a temporary file while it arrives."""
    MultiPartParser.spool_max_size = sys.maxsize


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # Importing JAX or Numba makes objects by the 100,000, and every collection meanwhile would stall all requests.
    gc.freeze()
    gc.set_threshold(50_000)
    sys.setswitchinterval(0.001)  # a busy thread would otherwise hold up each step of each request by 5 ms
    keep_uploads_in_memory()
    process_memory.use_one_allocator()
    starting.begin()
    threading.Thread(target=housekeeping.keep_house, name="housekeeping", daemon=True).start()
    yield
