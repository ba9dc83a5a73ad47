"""The server's own addresses, its headers, and what it does on starting."""

import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.datastructures import MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from statelab.runs import process_memory
from statelab.runs.foreground import FOREGROUND
from statelab.web.server import channel, copies, housekeeping, scripts, starting, warming
from statelab.web.server.downloads import figure_files, films
from statelab.web.server.gate import Gate
from statelab.web.server.receiving import Receiving
from statelab.web.server.sending import SendingAtOnce, carries_pages
from statelab.web.state.streamlit_internals import keep_upload_addresses

# Whatever ends up in a page, the browser will not fetch it from another host.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def routes() -> list[BaseRoute]:
    return [
        WebSocketRoute(scripts.base() + "/live/{token}", channel.connect),
        Route(scripts.base() + "/film/{token}/{panel}", films.serve),
        Route(scripts.base() + "/figure/{token}/{panel:path}", figure_files.serve),
        Route(scripts.base() + "/copy/{token}/{part}", copies.send),
        Route(scripts.base() + "/copy/{token}/{part}", copies.take, methods=["PUT"]),
        Route(scripts.base() + "/{version}/{name:path}", scripts.serve),
    ]


class _Outgoing:
    """Gives each response its headers, and notes each page that is opened, and each message that carries one."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def pass_on(message: Message) -> None:
            if carries_pages(scope):
                FOREGROUND.note_message()
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _POLICY
                if headers.get("content-type", "").startswith("text/html"):
                    headers["Link"] = scripts.preloads()
                    warming.hear_of_page(scope["path"].rpartition("/")[2])
            await send(message)

        await self.app(scope, receive, pass_on)


def middleware() -> list[Middleware]:
    starting.memory_budget()  # a bad one ends the command here, with a message
    starting.data_folder()
    return [
        Middleware(Gate, starting.this_server()),
        Middleware(SendingAtOnce),
        Middleware(_Outgoing),
        Middleware(Receiving),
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
    keep_upload_addresses()
    process_memory.use_one_allocator()
    starting.begin()
    threading.Thread(target=housekeeping.keep_house, name="housekeeping", daemon=True).start()
    if starting.data_folder():
        threading.Thread(target=housekeeping.watch_the_folder, name="folder", daemon=True).start()
    yield
