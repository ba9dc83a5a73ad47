"""Serving `assets/js/` and Plotly, so that a browser asks for them early and only once."""

import zlib
from functools import cache

import streamlit as st
from plotly.offline import get_plotlyjs
from starlette.requests import Request
from starlette.responses import Response

from statelab.paths import ASSETS
from statelab.web.server import plotly_bundle, starting


@cache
def _contents() -> dict[str, bytes]:
    folder = ASSETS / "js"
    paths = sorted(set(folder.rglob("*.js")) - set(folder.glob("replay/*.js")))  # a replay carries its own
    own = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    return own | {"vendor/plotly.js": plotly_bundle.quickened(get_plotlyjs().encode())}


@cache
def _version() -> int:
    return zlib.crc32(b"".join(_contents().values()))


def base() -> str:
    return "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/")), "lab"])


def address(name: str) -> str:
    """It changes whenever a script does, so browsers may keep what they fetched, and compiled, for good.

    It is relative to the page, since a proxy may put a prefix before both that the server never sees.
    """
    return f"lab/{_version()}/{name}"


def preloads() -> str:
    """A Link header that has the scripts fetched and compiled while Streamlit's own are starting."""
    return ", ".join(f"<{address(name)}>; rel=modulepreload" for name in _contents())


async def serve(request: Request) -> Response:
    content = _contents().get(request.path_params["name"])
    if content is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    if not starting.this_server().is_shared:  # compressing Plotly would take longer than sending it
        headers["Content-Encoding"] = "identity"
    return Response(content, headers=headers, media_type="text/javascript")
