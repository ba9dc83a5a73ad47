"""What Statelab adds to Streamlit's server: its scripts, the live connection, and housekeeping."""

import asyncio
import importlib.util
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from statelab.paths import ASSETS
from statelab.web import channel, visitor
from statelab.web.component import script_path

# Whatever ends up in a page, the browser will not fetch it from another host.
_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"


def routes() -> list[BaseRoute]:
    plotly = importlib.util.find_spec("plotly")
    assert plotly and plotly.origin
    paths = {path.name: path for path in (ASSETS / "js").glob("*.js")}
    paths["plotly.js"] = Path(plotly.origin).parent / "package_data" / "plotly.min.js"
    scripts = {name: path.read_bytes() for name, path in paths.items()}

    async def script(request: Request) -> Response:
        content = scripts.get(request.path_params["name"])
        return Response(content, 200 if content else 404, media_type="text/javascript")

    base = script_path()
    return [Route(base + "/{name}", script), WebSocketRoute(base + "/live/{token}", channel.connect)]


class _OwnHostOnly:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = _POLICY
            await send(message)

        await self.app(scope, receive, with_policy)


MIDDLEWARE = [Middleware(_OwnHostOnly)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    async def housekeeping() -> None:
        while True:
            await asyncio.sleep(5)
            visitor.forget_the_absent()

    sys.setswitchinterval(0.001)  # a busy thread would otherwise hold up each step of each request by 5 ms
    task = asyncio.create_task(housekeeping())
    yield
    task.cancel()
