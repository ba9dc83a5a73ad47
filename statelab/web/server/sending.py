"""Turns off Nagle's algorithm for the live connection, where it holds a frame back for 40 ms after a status.

asyncio does so itself, but not for a socket that is made as Streamlit makes its own. ASGI has no way to the socket,
so this goes through Uvicorn's connection, which is private. Should that change, frames only come later.
"""

from contextlib import suppress
from socket import IPPROTO_TCP, TCP_NODELAY
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send


def carries_pages(scope: Scope) -> bool:
    """Whether it is Streamlit's own connection. A page is a hundred small messages, which are better gathered."""
    return bool(scope.get("path", "").endswith("/_stcore/stream"))


class SendingAtOnce:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not carries_pages(scope):
            with suppress(AttributeError, OSError):  # another server, or no TCP socket
                connection: Any = receive
                connection.__self__.transport.get_extra_info("socket").setsockopt(IPPROTO_TCP, TCP_NODELAY, 1)
        await self.app(scope, receive, send)
