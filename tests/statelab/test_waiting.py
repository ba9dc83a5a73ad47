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

# `fsm diff`, which waits for a line of input before it compares.
HELD_UP = """
import signal, sys
from statelab.cli import fsm, main

def held_up(*machines, compare=fsm.difference):
    {also}
    sys.stdin.readline()
    return compare(*machines)

fsm.difference = held_up
sys.argv[1:] = ["fsm", "diff", "regex:a", "regex:a", "--json"]
main()
"""


@contextmanager
def held_up(also="", is_piped=False):
    """The process, and a function that reads its terminal up to some words, or else to the end."""
    screen, terminal = pty.openpty()

    def read(until=None):
        seen = b""
        with suppress(OSError):
            while not (until and until in seen) and (more := os.read(screen, 1 << 16)):
                seen += more
        return seen

    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE if is_piped else terminal, "stderr": terminal}
    command, root = [sys.executable, "-c", HELD_UP.format(also=also)], Path(__file__).parents[2]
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


def test_ctrl_c_is_answered_while_the_work_cannot_hear_it_and_a_second_one_quits():
    is_deaf = "signal.signal(signal.SIGINT, lambda *_: None); print('deaf')"  # as compiled code is
    with held_up(also=is_deaf) as (process, read):
        read(b"deaf")
        process.send_signal(signal.SIGINT)
        assert b"Stopping" in read(b"Stopping")
        process.send_signal(signal.SIGINT)
        read()
        assert process.wait() == 130
