"""Sending a tab the parts of its copy of the visitor's work, and taking them back. See `state/tab_copy.py`."""

import time

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from engines import limits
from statelab.runs.budget import ASK_AGAIN, BUDGET
from statelab.web.state import tab_copy
from statelab.web.state import visitor as visitors

_MOST_PARTS = 20_000
_HEADERS = {
    "Cache-Control": "no-store",  # keeps it off the browser's disk
    "X-Accel-Buffering": "no",  # and off nginx's
    "Content-Encoding": "identity",  # compressing it would hold up every other visitor
}


def send(request: Request) -> Response:
    """The visitor's token in the path is the only key."""
    visitor = visitors.find(request.path_params["token"])
    part = tab_copy.parts(visitor).get(request.path_params["part"]) if visitor else None
    if part is None:
        return Response(status_code=404)
    with BUDGET.serving(lambda _: time.sleep(ASK_AGAIN)):
        content = tab_copy.content(part)
    pieces = (content[start : start + limits.MB] for start in range(0, len(content), limits.MB))
    headers = _HEADERS | {"Content-Length": str(len(content))}
    return StreamingResponse(pieces, headers=headers, media_type="application/octet-stream")


async def take(request: Request) -> Response:
    """Only from a tab that was asked for its copy, and in all no more than one run may hold."""
    visitor = visitors.find(request.path_params["token"])
    handed, length = visitor.handed_back if visitor else None, request.headers.get("content-length", "")
    if handed is None:
        return Response(status_code=404)
    if not length.isdecimal():
        return Response(status_code=411)
    name = request.path_params["part"]
    others = [len(content) for other, content in handed.items() if other != name]
    is_full = sum(others) + int(length) > limits.in_force().run_bytes or len(others) >= _MOST_PARTS
    if name != tab_copy.INDEX and is_full:
        return Response(status_code=413)
    try:
        handed[name] = await request.body()
    except ClientDisconnect:
        return Response(status_code=408)
    return Response(status_code=204)
