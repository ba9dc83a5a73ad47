"""The plotly package's script, made quick to start.

As shipped, it holds up the browser for over a second: it sets up some fifty kinds of trace, and has its 5 MB
parsed five times over. Two edits mend that. Minified code is no public interface, so requirements.txt bounds
the release, and an edit that finds nothing to change leaves a script that is only slower.
"""

import re

_REGISTRATION = re.compile(rb"\.register\(\[((?:[\w$]+\(\),){20,}[\w$]+\(\))\]\)")
# Scatter traces are built in. The other kinds are set up in order, until the two that the figures use are there.
_UNTIL_ENOUGH = b""".register([%b].reduce((kinds, load) =>
  ["bar", "heatmap"].every((name) => kinds.some((kind) => kind.name === name)) ? kinds : [...kinds, load()], []))"""
_WRAPPED = re.compile(rb"(?s)\A(.{0,1000}? this, )(\(\) => \{.*\})(\)\);\s*)\Z")


def quickened(shipped: bytes) -> bytes:
    lean = _REGISTRATION.sub(lambda found: _UNTIL_ENOUGH % found[1].replace(b"()", b""), shipped)
    # A function in brackets is compiled while it downloads, off the main thread.
    return _WRAPPED.sub(rb"\1(\2)\3", lean)
