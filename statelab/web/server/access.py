"""Whom a server is for: its owner alone, or a class. The limits and the class code both follow from that."""

import ipaddress
import re
import secrets
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from engines.errors import InputError

# Environment variables, so that `streamlit run app.py` takes them too.
PUBLIC_URL, CLASS_CODE = "STATELAB_PUBLIC_URL", "STATELAB_CLASS_CODE"
NO_CODE = "none"

_SYMBOLS = "abcdefghjkmnpqrstuvwxyz23456789"  # without 0, o, 1, i and l, which look alike on a projector
_CODE_LENGTH = 12  # 31¹² codes: 25,000 years at a million guesses a second


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host == "localhost"


def host_of(url: str) -> str:
    """In lower case and without the port. Empty if there is none, or if the address is malformed."""
    try:
        parts = urlsplit(url)
        return (parts.hostname or "").removesuffix(".") if parts.port != 0 else ""
    except ValueError:
        return ""


def plain(code: str) -> str:
    """Capitals, spaces and punctuation do not count in a code."""
    return "".join(filter(str.isalnum, code.casefold()))


@dataclass(frozen=True)
class Access:
    address: str  # where the server listens
    public_url: str | None  # where visitors find it, ending in a slash
    code: str | None  # None admits everybody who can reach the server

    @property
    def is_shared(self) -> bool:
        return self.public_url is not None or not is_loopback(self.address)

    def is_own_name(self, host: str) -> bool:
        is_public_name = self.public_url is not None and host == host_of(self.public_url)
        return is_public_name or is_loopback(host) or host == self.address

    def answers_to(self, host: str) -> bool:
        """Refusing other names stops a web page from pointing its own name at this server (DNS rebinding).

        With no public address to go by, a class may reach a shared server by names that it cannot know.
        """
        return self.is_own_name(host) or (self.is_shared and self.public_url is None)


def _checked_url(url: str) -> str:
    if not (re.fullmatch(r"https?://[^?#@\s]+", url, re.IGNORECASE) and url.isascii() and host_of(url)):
        raise InputError(
            f"{url!r} cannot be the public address. Give the address of the home page as visitors see it, "
            "such as https://lab.example.edu/statelab/."
        )
    return url.removesuffix("/") + "/"


def _checked_code(code: str) -> str | None:
    if plain(code) == NO_CODE:
        return None
    if len(plain(code)) < _CODE_LENGTH:
        raise InputError(
            f"That class code could be guessed. Give one of at least {_CODE_LENGTH} letters and digits, "
            f"such as {_random_code()}."
        )
    return code


def _random_code() -> str:
    symbols = "".join(secrets.choice(_SYMBOLS) for _ in range(_CODE_LENGTH))
    return "-".join(symbols[start : start + 4] for start in range(0, _CODE_LENGTH, 4))


def decide(address: str, public_url: str | None = None, code: str | None = None) -> Access:
    """A server is shared if it listens beyond loopback or has a public address. Then it asks for a class code.

    The code is random, unless one is given. `NO_CODE` leaves the server open.
    """
    without_code = Access(address, _checked_url(public_url) if public_url else None, None)
    if code:
        return replace(without_code, code=_checked_code(code))
    return replace(without_code, code=_random_code()) if without_code.is_shared else without_code
