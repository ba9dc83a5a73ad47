"""Whatever is uploaded claims its memory before its first byte is read."""

import asyncio

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engines import limits
from engines.errors import InputError
from statelab.runs.budget import ASK_AGAIN, BUDGET, MemoryClaim
from statelab.web.state import visitor as visitors

_PATH = "/_stcore/upload_file/"  # of Streamlit's uploads; then the session and the file
_COPIES = 2  # the one that arrives, and the one that Streamlit keeps
_STALL = 60.0  # seconds of silence after which an upload is given up, and its claim with it


def largest_upload() -> int:
    return min(limits.UPLOAD_BYTES, limits.in_force().run_bytes // _COPIES)


class Receiving:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "PUT":
            await self.app(scope, receive, send)
            return

        async def unless_stalled() -> Message:
            try:
                return await asyncio.wait_for(receive(), _STALL)
            except TimeoutError:
                return {"type": "http.disconnect"}

        claim = MemoryClaim()
        try:
            await _wait_for_room(claim, scope)
        except InputError as problem:
            await PlainTextResponse(str(problem), 413)(scope, receive, send)
        else:
            await self.app(scope, unless_stalled, send)
        finally:
            BUDGET.release(claim)


async def _wait_for_room(claim: MemoryClaim, scope: Scope) -> None:
    length = Headers(scope=scope).get("content-length", "")
    size = int(length) if length.isdecimal() else limits.UPLOAD_BYTES
    if length.isdecimal() and size > largest_upload() + limits.MB:  # the form around the file is far smaller
        raise InputError(f"The file is over the limit of {largest_upload() // limits.MB} MB. Use a sample of it.")
    visitor = visitors.in_session(scope["path"].partition(_PATH)[2].partition("/")[0])
    while not BUDGET.take(claim, _COPIES * size):
        if visitor:
            visitor.tell_of_wait(BUDGET.note(claim))
        await asyncio.sleep(ASK_AGAIN)
