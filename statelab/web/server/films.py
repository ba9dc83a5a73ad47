"""Sending a panel's frames to the browser, which makes the GIF."""

import json

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from engines.errors import InputError
from statelab.figures import film
from statelab.figures.panel import encode
from statelab.web.state import visitor as visitors


def _stills(token: str, panel: str) -> list[film.Still]:
    visitor = visitors.find(token)
    screen = visitor.screen if visitor else visitors.Screen()
    shown = screen.run.shown if screen.run else None
    stills = screen.films[panel](shown) if shown and panel in screen.films else []
    if not stills:
        raise InputError("This figure has no frames yet.")
    return stills


def serve(request: Request) -> Response:
    """As with the live connection, the token in the path is the only key to a visitor's run."""
    try:
        stills = _stills(**request.path_params)
    except InputError as problem:
        return PlainTextResponse(str(problem), 404)
    frames = ",".join(f'{{"panel":{encode(panel)},"caption":{json.dumps(caption)}}}' for panel, caption in stills)
    content = f'{{"delay":{film.delay(stills)},"frames":[{frames}]}}'
    return Response(content, media_type="application/json", headers={"Cache-Control": "no-store"})
