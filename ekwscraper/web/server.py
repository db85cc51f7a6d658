"""The listening socket."""

import logging
import socket

from waitress.server import BaseWSGIServer, create_server

from ekwscraper.errors import UserError
from ekwscraper.store import Store
from ekwscraper.web.app import MAX_UPLOAD_BYTES, create_app
from ekwscraper.web.guards import Access


def listen(store: Store, access: Access, port: int) -> tuple[BaseWSGIServer, str]:
    """A server that is ready to `run`, and its URL. Port 0 takes any free one."""
    is_v6 = ":" in access.address
    try:
        family = socket.AF_INET6 if is_v6 else socket.AF_INET
        bound = socket.create_server((access.address, port), family=family)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {access.address}, port {port}: {error.strerror}. "
            "If ekwscraper serve is not running already, choose another --port or --host."
        ) from None
    # Its notes on slow queues and closed connections name paths.
    logging.getLogger("waitress").setLevel(logging.ERROR)
    server = create_server(
        create_app(store, access),
        sockets=[bound],
        threads=8,
        ident="ekwscraper",
        # Up to here the application refuses, with a message that a person understands.
        max_request_body_size=4 * MAX_UPLOAD_BYTES,
    )
    assert isinstance(server, BaseWSGIServer)
    host = f"[{access.address}]" if is_v6 else access.address
    host = socket.gethostname() if access.address in ("0.0.0.0", "::") else host
    return server, f"http://{host}:{bound.getsockname()[1]}"
