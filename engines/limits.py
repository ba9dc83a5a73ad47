"""How much Statelab accepts. Each limit is checked before the work it guards begins."""

import os

from engines.errors import InputError

MB = 1 << 20

UPLOAD_BYTES = 200 * MB
UNPACKED_BYTES = 400 * MB
ARCHIVE_FILES = 200_000
DOCUMENTS = 3_000_000
RUN_BYTES = int(os.environ.get("STATELAB_MEMORY_MB", "3072")) * MB
SHARED_RUN_BYTES = int(os.environ.get("STATELAB_MEMORY_MB", "512")) * MB  # on a server that others can reach
TRACE_FILE_BYTES = 100 * MB
DOT_BYTES = 5 * MB
TRACE_LENGTH = 100_000
TRACE_SYMBOLS = 1_000_000
ALPHABET = 256
MACHINE_STATES = 512
CLASSES = 1000


def check_memory(needed: float, remedy: str) -> None:
    """Refuse a configuration whose estimated memory is over the limit; `remedy` says what to lower."""
    if needed > RUN_BYTES:
        raise InputError(
            f"These settings would need about {needed / MB:,.0f} MB of memory, and the limit for one run "
            f"is {RUN_BYTES // MB:,} MB. Lower {remedy}."
        )
