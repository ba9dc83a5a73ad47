"""Reading a replay without a browser."""

import base64
import gzip
import html
import json
import re


def recording_in(path):
    """With its pictures unpacked."""
    [written] = re.findall(r'id="recording">(.*?)</script>', path.read_text(encoding="utf-8"), re.DOTALL)
    recording = json.loads(written)
    return recording | {"pictures": [json.loads(gzip.decompress(base64.b64decode(p))) for p in recording["pictures"]]}


def last_panels(path):
    """By name, without that of their page."""
    recording = recording_in(path)
    names = [part["id"].split("-", 1)[1] for row in recording["rows"] for stack in row for part in stack["parts"]]
    pictures = [recording["pictures"][number] for number in recording["frames"][-1]["pictures"]]
    return dict(zip(names, pictures, strict=True))


def _texts(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)
    else:
        yield str(value)


def letters(text):
    """Without whatever might stand between the cells of a row, or the symbols of a trace."""
    return re.sub(r"[\W_]", "", text.lower())


def all_letters_in(path):
    """Of the file and of every picture in it, once as they stand and once without their tags."""
    whole = path.read_text(encoding="utf-8") + " ".join(_texts(recording_in(path)["pictures"]))
    return letters(html.unescape(whole + re.sub(r"<[^>]*>", "", whole)))
