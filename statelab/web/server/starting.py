"""This server's `Access`, however it was started, and the links that it prints."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlencode

import psutil
import streamlit as st
import typer

from engines import limits
from engines.errors import InputError
from statelab.data.folder.offering import FOLDER
from statelab.data.folder.root import DATA_FOLDER, checked_folder
from statelab.runs import process_memory
from statelab.runs.sizing import SERVER_MEMORY, budget_for, keep_to
from statelab.web.server.access import CLASS_CODE, PUBLIC_URL, Access, decide, is_loopback
from statelab.web.server.gate import CODE_FIELD

_EVERY_INTERFACE = ("0.0.0.0", "::")


@contextmanager
def _ending_on_bad_input() -> Iterator[None]:
    """As a command does; Streamlit would print a traceback."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


@cache
def this_server() -> Access:
    address = st.get_option("server.address") or _EVERY_INTERFACE[0]
    with _ending_on_bad_input():
        return decide(address, os.environ.get(PUBLIC_URL), os.environ.get(CLASS_CODE))


@cache
def memory_budget() -> int:
    chosen_limit = limits.PRIVATE.run_bytes if "STATELAB_MEMORY_MB" in os.environ else 0
    with _ending_on_bad_input():
        return budget_for(os.environ.get(SERVER_MEMORY), process_memory.available(), chosen_limit)


@cache
def data_folder() -> Path | None:
    with _ending_on_bad_input():
        return checked_folder(given) if (given := os.environ.get(DATA_FOLDER)) else None


def _url_at(host: str) -> str:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    path = "".join(f"{part}/" for part in st.get_option("server.baseUrlPath").split("/") if part)
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}/{path}"


def _network_addresses() -> list[str]:
    """Read from the machine's own interfaces, so nobody is asked."""
    found = (entry for entries in psutil.net_if_addrs().values() for entry in entries)
    return [entry.address for entry in found if entry.family == socket.AF_INET and not is_loopback(entry.address)]


def links(access: Access) -> list[str]:
    """The ways in, each with the class code."""
    if access.public_url:
        urls = [access.public_url]
    elif access.address in _EVERY_INTERFACE:
        urls = [_url_at(host) for host in _network_addresses() or ["localhost"]]
    else:
        urls = [_url_at(access.address)]
    return [f"{url}?{urlencode({CODE_FIELD: access.code})}" if access.code else url for url in urls]


def announcement(access: Access) -> str:
    lines = ["Statelab is shared at:" if access.is_shared else "Statelab is running at:"]
    lines += [f"  {link}" for link in links(access)]
    if access.code:
        lines += [f"Class code: {access.code}", f"To keep it after a restart, give it as --class-code or {CLASS_CODE}."]
    elif access.is_shared:
        lines += ["There is no class code: anybody who can reach this server can use it."]
    return "\n".join(lines)


def begin() -> None:
    access = this_server()
    keep_to(memory_budget(), limits.SHARED if access.is_shared else limits.PRIVATE)
    print(announcement(access), flush=True)
    if access.is_shared:
        in_all, for_one = memory_budget() // limits.MB, limits.in_force().run_bytes // limits.MB
        print(f"Memory: {in_all:,} MB in all, and {for_one:,} MB for one run.", flush=True)
    if folder := data_folder():
        print(f"Every visitor may use the data in {folder}.", flush=True)
        FOLDER.open(folder, partial(print, flush=True))
    if not st.get_option("server.headless"):
        typer.launch(links(access)[0])
