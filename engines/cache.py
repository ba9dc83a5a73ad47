"""Where compiled code, downloads and sweep cells are kept between runs."""

import os
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    """A folder that only this user can write. The variable `STATELAB_CACHE` moves it."""
    folder = Path(os.environ.get("STATELAB_CACHE") or platformdirs.user_cache_dir("statelab")) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
