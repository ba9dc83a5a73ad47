"""Sending a panel's frames to the browser, which makes the GIF."""

import json
from collections.abc import Iterator
from itertools import chain

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse

from engines.errors import InputError
from statelab.figures import film
from statelab.figures.panel import encode
from statelab.web.state import visitor as visitors


def _stills(token: str, panel: str) -> Iterator[film.Still]:
    """The first is drawn at once, so that a figure with none is refused before anything is sent."""
    visitor = visitors.find(token)
    screen = visitor.screen if visitor else visitors.Screen()
    shown = screen.run.shown if screen.run else None
    stills = screen.films[panel](shown) if shown and panel in screen.films else iter(())
    if not (first := next(stills, None)):
        raise InputError("This figure has no frames yet.")
    return chain([first], stills)


def as_json(stills: Iterator[film.Still]) -> Iterator[str]:
    """A piece for each frame, so that the server never holds more than one."""
    yield '{"frames":['
    count = 0
    for count, (panel, caption) in enumerate(stills, start=1):
        comma = "," if count > 1 else ""
        yield f'{comma}{{"panel":{encode(panel)},"caption":{json.dumps(caption)}}}'
    yield f'],"delay":{film.delay(count)}}}'


def serve(request: Request) -> Response:
    """As with the live connection, the token in the path is the only key to a visitor's run."""
    try:
        stills = _stills(**request.path_params)
    except InputError as problem:
        return PlainTextResponse(str(problem), 404)
    return StreamingResponse(as_json(stills), media_type="application/json", headers={"Cache-Control": "no-store"})
