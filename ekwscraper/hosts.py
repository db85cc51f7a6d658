"""Tells this machine from the world, and one site from another."""

from functools import lru_cache
from ipaddress import ip_address
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

PORTS = {"http": 80, "https": 443}


class Site(NamedTuple):
    host: str
    """In lower case and ASCII."""
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port in PORTS.values() else f"{host}:{self.port}"

    @property
    def machine(self) -> str:
        """What has one budget: a host on all its ports, or one stand-in under all its names."""
        return f"loopback:{self.port}" if is_loopback(self.host) else self.host.rstrip(".")


@lru_cache(maxsize=64)
def site_of(url: str) -> Site | None:
    """None unless it is a plain web address: no other scheme, and no user name."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in PORTS or not parts.hostname or {"@", "\\"} & set(parts.netloc):
            return None
        port = PORTS[parts.scheme] if parts.port is None else parts.port
        host = parts.hostname
        return Site(host if host.isascii() else host.encode("idna").decode(), port)
    except ValueError:
        return None


@lru_cache(maxsize=64)
def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_public(address: str) -> bool:
    parsed = ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_global and not parsed.is_multicast


def origin_of(url: str) -> Literal["loopback", "real"] | None:
    """None for what no web server sent, such as a file."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in PORTS:
        return None
    return "loopback" if is_loopback(parts.hostname) else "real"
