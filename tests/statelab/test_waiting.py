"""On a terminal, a command that says nothing of its work still shows a bar, and can be stopped."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

pty = pytest.importorskip("pty")
pytestmark = pytest.mark.slow

ERASE_LINE = b"\x1b[2K"

# `fsm diff`, which does something else before it compares.
HELD_UP = """
import os, pathlib, signal, sys
from engines.runtime.drafts import drafting
from statelab.cli import fsm, main, waiting

def held_up(*machines, compare=fsm.difference):
    {meanwhile}
    return compare(*machines)

fsm.difference = held_up
sys.argv[1:] = ["fsm", "diff", "regex:a", "regex:a", "--json"]
{before}
main()
"""
WAIT = "sys.stdin.readline()"
DEAFEN = "signal.signal(signal.SIGINT, lambda *_: None)"  # as compiled code does


@contextmanager
def held_up(meanwhile=WAIT, before="", is_piped=False):
    """The process, and a function that reads its terminal up to some words, or else to the end."""
    screen, terminal = pty.openpty()

    def read(until=None):
        seen = b""
        with suppress(OSError):
            while not (until and until in seen) and (more := os.read(screen, 1 << 16)):
                seen += more
        return seen

    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE if is_piped else terminal, "stderr": terminal}
    command, root = (
        [sys.executable, "-c", HELD_UP.format(meanwhile=meanwhile, before=before)],
        Path(__file__).parents[2],
    )
    with subprocess.Popen(command, cwd=root, env=os.environ | {"TERM": "xterm"}, **streams) as process:
        os.close(terminal)
        try:
            yield process, read
        finally:
            process.kill()
            os.close(screen)


def test_the_bar_comes_up_and_is_gone_before_the_result():
    with held_up() as (process, read):
        assert b"Working" in read(b"Working")
        process.stdin.close()
        assert ERASE_LINE + b'{"equivalent": true' in read()
        assert process.wait() == 0


def test_piped_output_holds_only_the_result():
    with held_up(is_piped=True) as (process, read):
        read(b"Working")
        assert process.communicate()[0] == b'{"equivalent": true, "input": null, "answers": null}\n'


def test_the_bar_makes_way_for_piped_output_which_may_end_on_the_same_terminal():
    as_through_cat = "print('piped', flush=True); os.write(2, b'piped')"
    with held_up(f"{WAIT}; {as_through_cat}", is_piped=True) as (process, read):
        read(b"Working")
        process.stdin.close()
        assert ERASE_LINE + b"piped" in read()


def test_rich_is_not_loaded_until_the_bar_is_due():
    with held_up("print('rich' in sys.modules)", before="waiting._QUIET = 1e9") as (_, read):
        assert read().startswith(b"False")


def test_a_second_ctrl_c_quits_work_that_cannot_hear_it_and_leaves_no_draft(tmp_path):
    writing = f"with drafting(pathlib.Path({str(tmp_path / 'file')!r})): print('writing'); {WAIT}"
    with held_up(writing, before=DEAFEN) as (process, read):
        read(b"writing")
        process.send_signal(signal.SIGINT)
        assert b"Stopping" in read(b"Stopping")
        assert len(list(tmp_path.iterdir())) == 1
        process.send_signal(signal.SIGINT)
        read()
        assert process.wait() == 130
    assert list(tmp_path.iterdir()) == []


def test_a_signal_that_is_sent_twice_at_once_does_not_quit():
    twice = "signal.raise_signal(signal.SIGINT); signal.raise_signal(signal.SIGINT)"
    with held_up(f"print('now'); {twice}; {WAIT}", before=DEAFEN) as (process, read):
        assert b"Stopping" in read(b"Stopping")
        process.stdin.close()
        read()
        assert process.wait() == 0
