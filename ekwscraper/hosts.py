"""Tells this machine from the world."""

from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def origin_of(url: str) -> Literal["loopback", "real"] | None:
    """None for what no web server sent, such as a file."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https"):
        return None
    return "loopback" if is_loopback(parts.hostname) else "real"
