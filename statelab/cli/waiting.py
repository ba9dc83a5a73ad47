"""The one progress bar. It comes up whenever a command has printed nothing for a while, whatever the command is doing.

Work that knows how far it is says so through `progress_bar`. Work that says nothing still gets a bar and a clock.
"""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from datetime import timedelta
from typing import Any, TextIO

from engines.stream import Progress

_QUIET = 0.5  # seconds without output after which the bar comes up
_TICK = 0.1  # seconds
_STOPPING = Progress("Stopping. Press Ctrl-C again to quit at once")


class _Noticed:
    """Standard output or error, which takes the bar away before anything is written."""

    def __init__(self, stream: TextIO, watch: "Watch") -> None:
        self._stream, self._watch = stream, watch

    def write(self, text: str) -> int:
        with self._watch.making_way(text):
            return self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Watch:
    """It has a thread of its own, so the bar moves, and Ctrl-C is heard, while compiled code holds the main one."""

    def __init__(self) -> None:
        self.progress = Progress("Working")
        self._lock = threading.RLock()
        self._undo = ExitStack()

    def start(self) -> None:
        """Only a terminal gets a bar."""
        if not sys.stderr.isatty():
            return
        from rich.console import Console
        from rich.live import Live

        console = Console(file=sys.stderr)
        self._bar = Live(
            None, console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self._started = self._written = time.monotonic()
        self._is_mid_line = self._is_stopping = False
        self._undo.callback(self._bar.stop)
        self._undo.enter_context(redirect_stderr(_Noticed(sys.stderr, self)))  # type: ignore[type-var]
        if sys.stdout.isatty():
            self._undo.enter_context(redirect_stdout(_Noticed(sys.stdout, self)))  # type: ignore[type-var]

        # Python runs a signal's handler only once compiled code has returned, but writes its number here at once.
        signals, sender = socket.socketpair()
        sender.setblocking(False)
        thread = threading.Thread(target=self._keep_watch, args=(signals,), name="progress bar", daemon=True)
        thread.start()
        self._undo.callback(thread.join)
        self._undo.callback(sender.close)
        self._undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(sender.fileno()))

    def stop(self) -> None:
        self._undo.close()

    @contextmanager
    def making_way(self, text: str) -> Iterator[None]:
        with self._lock:
            self._bar.stop()
            yield
            if text:
                self._written, self._is_mid_line = time.monotonic(), not text.endswith("\n")

    def _keep_watch(self, signals: socket.socket) -> None:
        signals.settimeout(_TICK)
        with signals:
            while True:
                with suppress(TimeoutError):
                    if not (number := signals.recv(1)):
                        return
                    if number[0] == signal.SIGINT:
                        self._hear_ctrl_c()
                self._draw()

    def _hear_ctrl_c(self) -> None:
        if self._is_stopping:
            self._bar.stop()
            os._exit(128 + signal.SIGINT)
        self._is_stopping = True

    def _draw(self) -> None:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        with self._lock:
            now = time.monotonic()
            if now - self._written < _QUIET or self._is_mid_line:
                return
            progress = _STOPPING if self._is_stopping else self.progress
            bar = ProgressBar(
                total=None if progress.fraction is None else 1, completed=progress.fraction or 0, width=30
            )
            line = Table.grid(padding=(0, 1))
            note = Text(progress.note, no_wrap=True, overflow="ellipsis")
            line.add_row(note, bar, str(timedelta(seconds=int(now - self._started))))
            self._bar.start()
            self._bar.update(line, refresh=True)


WATCH = Watch()
