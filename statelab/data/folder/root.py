"""Which folder a server offers."""

from pathlib import Path

from engines.errors import InputError

DATA_FOLDER = "STATELAB_DATA"  # an environment variable, so that `streamlit run app.py` takes it too


def checked_folder(given: str) -> Path:
    """Its real path, which the targets of links are compared with."""
    if not given.strip():
        raise InputError("--data names no folder. Give it the folder that holds the files.")
    path = Path(given)
    try:
        next(path.iterdir(), None)
    except OSError as error:
        raise InputError(
            f"Cannot offer the data in {given!r}: {error.strerror}. Give --data the folder that holds the files."
        ) from error
    return path.resolve()
