"""The HTML file: a recording, with the dashboard's own scripts and style sheets."""

import base64
import hashlib
import json
import posixpath
import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from statelab.figures.panel import Html, tag
from statelab.paths import ASSETS, style_sheets
from statelab.storage import FileKind

if TYPE_CHECKING:
    from statelab.replay.recording import Rows, Shot

_OPENING = '<!doctype html>\n<html lang="en" data-statelab="replay">\n'
REPLAY = FileKind("a replay made by Statelab", re.escape(_OPENING).encode(), ("html",))

_MAIN = "replay/main.js"
_STAND_INS = {"session/live.js": "replay/playback.js"}  # for the scripts that talk to a server
_IMPORT = re.compile(r'(?<=from ")\.[^"]+|(?<=import ")\.[^"]+')


def _modules() -> dict[str, str]:
    """The player and all that it imports, by name. A script with no folder cannot import by a relative path."""
    modules: dict[str, str] = {}

    def add(name: str) -> str:
        name = _STAND_INS.get(name, name)
        if name not in modules:
            modules[name] = ""  # scripts may import each other
            source, folder = (ASSETS / "js" / name).read_text(encoding="utf-8"), posixpath.dirname(name)
            modules[name] = _IMPORT.sub(lambda path: add(posixpath.normpath(f"{folder}/{path[0]}")), source)
        return name

    add(_MAIN)
    return modules


def _in_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


@cache
def _head() -> Html:
    """The policy lets the file use what it holds, and nothing else."""
    addresses = {name: f"data:text/javascript;base64,{_in_base64(code.encode())}" for name, code in _modules().items()}
    scripts = {"importmap": json.dumps({"imports": addresses}), "module": f'import "{_MAIN}";'}
    hashes = " ".join(f"'sha256-{_in_base64(hashlib.sha256(code.encode()).digest())}'" for code in scripts.values())
    policy = f"default-src 'none'; script-src {hashes} data:; style-src 'unsafe-inline'; img-src data:"
    lines = [
        '<meta charset="utf-8">',
        f"""<meta http-equiv="Content-Security-Policy" content="{policy}; base-uri 'none'; form-action 'none'">""",
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,">',
        tag("style", Html(style_sheets() + (ASSETS / "replay.css").read_text(encoding="utf-8"))),
        *(tag("script", Html(code), type=kind) for kind, code in scripts.items()),
    ]
    return Html("\n".join(lines))


def _recording(page: str, rows: "Rows", shots: "Sequence[Shot]", delay: float) -> Html:
    """What `assets/js/replay/main.js` reads. A picture that several frames share is there once."""
    from statelab.runs.run import SPEEDS

    pictures = list(dict.fromkeys(picture for shot in shots for picture in shot.pictures))
    numbers = {picture: number for number, picture in enumerate(pictures)}
    content = {
        "rows": [
            [
                {"width": width, "parts": [{"id": f"{page}-{part.name}", "height": part.height} for part in parts]}
                for parts, width in row
            ]
            for row in rows
        ],
        "frames": [
            {"caption": frame.caption, "done": bool(frame.done), "pictures": [numbers[each] for each in shown]}
            for frame, shown in shots
        ],
        "delay": delay,
        "slowness": {name: 1 / speed for name, speed in SPEEDS.items()},
        "pictures": pictures,
    }
    return tag("script", Html(json.dumps(content).replace("<", "\\u003c")), type="application/json", id="recording")


def to_html(
    page: str, title: str, subtitle: str, remark: str, rows: "Rows", shots: "Sequence[Shot]", delay: float
) -> bytes:
    """`page` names the dashboard's page whose panels these are. The `remark` stands under them.

    Each shot is shown for `delay` milliseconds.
    """
    main = tag(
        "main",
        tag("header", tag("h1", title), tag("p.lab-small", subtitle)),
        tag("div", "This replay needs JavaScript. In a sandboxed frame, allow scripts.", id="player"),
        tag("p.lab-small", remark),
    )
    head, body = tag("head", _head(), tag("title", title)), tag("body", main, _recording(page, rows, shots, delay))
    return f"{_OPENING}{head}\n{body}\n</html>\n".encode(errors="replace")
