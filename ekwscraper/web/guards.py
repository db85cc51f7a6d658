"""Who may ask the server, and what a browser may do with its answers."""

import logging
import socket
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, request

from ekwscraper.errors import UserError
from ekwscraper.hosts import is_loopback, site_of

MIN_TOKEN_LENGTH = 16
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would send our own forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

access_log = logging.getLogger("ekwscraper.web.access")


@dataclass(frozen=True)
class Access:
    """Raises UserError if it would let another machine in without a token."""

    address: str = "127.0.0.1"
    token: str = field(default="", repr=False)
    names: tuple[str, ...] = ()
    """Further host names that the server is reached by, as through a reverse proxy."""

    def __post_init__(self) -> None:
        if (self.is_exposed or self.token) and len(self.token) < MIN_TOKEN_LENGTH:
            place = ", ".join(self.names) or self.address
            cause = f"Other machines could read personal data and publish runs at {place}."
            raise UserError(
                f"{'The token is too short.' if self.token else cause} Set EKWSCRAPER_TOKEN to "
                f"a secret of at least {MIN_TOKEN_LENGTH} characters. To make one: "
                'python -c "import secrets; print(secrets.token_urlsafe())"'
            )

    @property
    def is_exposed(self) -> bool:
        return bool(self.names) or not is_loopback(self.address)

    def answers_to(self, host_header: str) -> bool:
        """Any other name may be a stranger's, made to resolve to this machine."""
        if (site := site_of(f"http://{host_header}")) is None:
            return False
        if not self.is_exposed or is_loopback(site.host):
            return is_loopback(site.host)
        own = (self.address, socket.gethostname(), *self.names)
        return _is_address(site.host) or site.host in {name.lower() for name in own}

    def admits(self, offered: str) -> bool:
        return not self.token or compare_digest(offered.encode(), self.token.encode())


def install(app: Flask, access: Access) -> None:
    app.before_request(lambda: _refusal(access))
    app.after_request(_finish)


def route() -> str:
    """For logs: the pattern and not the path, which may hold a register number."""
    return request.url_rule.rule if request.url_rule else "(no route)"


def _refusal(access: Access) -> Response | None:
    if not access.answers_to(request.headers.get("Host", "")):
        return _plain(421, "This server does not answer to that name. See --allow-host.")
    given = request.authorization
    if not access.admits((given.token or given.get("password") or "") if given else ""):
        refusal = _plain(401, "Give EKWSCRAPER_TOKEN as the password, or as a bearer token.")
        refusal.headers["WWW-Authenticate"] = 'Basic realm="ekwscraper", charset="UTF-8"'
        return refusal
    if request.method not in ("GET", "HEAD") and not _is_from_our_page():
        return _plain(403, "That form was not sent from this server's page. Nothing was changed.")
    return None


def _is_from_our_page() -> bool:
    """No page can forge these headers. Browsers send the first only to HTTPS and loopback."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    origin = request.headers.get("Origin", "")
    return bool(site_of(origin)) and urlsplit(origin).netloc == request.headers["Host"]


def _finish(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["Cache-Control"] = "no-store"
    if request.endpoint != "static":
        access_log.info("%s %s %s", request.method, route(), response.status_code)
    return response


def _plain(status: int, text: str) -> Response:
    return Response(text + "\n", status, mimetype="text/plain")


def _is_address(host: str) -> bool:
    try:
        return bool(ip_address(host))
    except ValueError:
        return False
