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
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

if TYPE_CHECKING:
    from rich.live import Live

_QUIET = 1.0  # seconds without output after which the bar comes up
_TICK = 0.1  # seconds
_STOPPING = "Stopping. Press Ctrl-C again to quit at once"


class _Noticed:
    """Standard output or error, which takes the bar away before anything leaves it."""

    def __init__(self, stream: TextIO, watch: "Watch") -> None:
        self._stream, self._watch = stream, watch

    def write(self, text: str) -> int:
        with self._watch.making_way(text):
            return self._stream.write(text)

    def flush(self) -> None:
        with self._watch.making_way():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Watch:
    """It has a thread of its own, so the bar moves, and Ctrl-C is heard, while compiled code holds the main one."""

    def __init__(self) -> None:
        self.note = "Working"
        self.fraction: float | None = None
        self._bar: Live | None = None
        self._lock = threading.RLock()
        self._undo = ExitStack()

    def start(self) -> None:
        """Only a terminal gets a bar. Piped output takes it away too, since `| head` ends on the same terminal."""
        if not sys.stderr.isatty():
            return
        self._terminal = sys.stderr
        self._started = self._written = time.monotonic()
        self._is_mid_line = self._is_stopping = self._has_offered_to_quit = False
        self._undo.callback(self._hide)
        self._undo.enter_context(redirect_stderr(_Noticed(sys.stderr, self)))
        self._undo.enter_context(redirect_stdout(_Noticed(sys.stdout, self)))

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
    def making_way(self, text: str = "") -> Iterator[None]:
        with self._lock:
            self._hide()
            yield
            if text:
                self._written, self._is_mid_line = time.monotonic(), not text.endswith("\n")

    def _keep_watch(self, signals: socket.socket) -> None:
        signals.settimeout(_TICK)
        with signals:
            while True:
                with suppress(TimeoutError):
                    if not (numbers := signals.recv(64)):
                        return
                    if signal.SIGINT in numbers:
                        self._hear_ctrl_c()
                with self._lock:
                    if time.monotonic() - self._written > _QUIET and not self._is_mid_line:
                        self._draw()

    def _hear_ctrl_c(self) -> None:
        """One that comes before the offer to quit is no answer to it: `timeout`, for one, sends its signal twice."""
        if self._has_offered_to_quit:
            self._quit()
        self._is_stopping = True

    def _quit(self) -> NoReturn:
        from engines.runtime.drafts import discard_drafts

        self._hide()
        discard_drafts()
        os._exit(128 + signal.SIGINT)

    def _hide(self) -> None:
        bar, self._bar = self._bar, None
        if bar:
            bar.stop()

    def _draw(self) -> None:
        """Rich is loaded only now, so a quick command never waits for it."""
        from rich.console import Console
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        note, fraction = (_STOPPING, None) if self._is_stopping else (self.note, self.fraction)
        bar = ProgressBar(total=None if fraction is None else 1, completed=fraction or 0, width=30)
        clock = timedelta(seconds=int(time.monotonic() - self._started))
        line = Table.grid(padding=(0, 1))
        line.add_row(Text(note, no_wrap=True, overflow="ellipsis"), bar, Text(str(clock), no_wrap=True))
        if not self._bar:
            console = Console(file=self._terminal)
            self._bar = Live(
                console=console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self._bar.start()
        self._bar.update(line, refresh=True)
        self._has_offered_to_quit = self._is_stopping


WATCH = Watch()
