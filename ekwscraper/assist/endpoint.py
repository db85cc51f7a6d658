"""The OpenAI-compatible endpoint that the operator names in the environment."""

import json
import os
import time
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from ekwscraper.assist.question import Messages

URL, KEY = "EKWSCRAPER_MODEL_URL", "EKWSCRAPER_MODEL_KEY"
TIMEOUT_SECONDS, REST_SECONDS, MAX_ANSWER_BYTES = 120, 60, 2**20

_silent_until: dict[str, float] = {}
"""By URL. It spares each waiting page a timeout of its own."""


class Unanswered(Exception):
    """Raise when there is no answer to judge. The reason holds neither URL nor key."""


def complete(model: str, messages: Messages) -> str:
    url = os.environ.get(URL, "").strip()
    if not url:
        raise Unanswered(f"{URL} is not set.")
    if time.monotonic() < _silent_until.get(url, 0):
        raise Unanswered("The endpoint timed out a moment ago.")
    request = {"model": model, "messages": messages, "temperature": 0}
    try:
        status, body = _post(url, json.dumps(request).encode())
    except (OSError, HTTPException, ValueError) as error:
        if isinstance(error, TimeoutError):
            _silent_until[url] = time.monotonic() + REST_SECONDS
        raise Unanswered(f"The endpoint gave no answer ({type(error).__name__}).") from None
    if status != 200:
        hint = f" Check {KEY}." if status in (401, 403) else ""
        raise Unanswered(f"The endpoint answered HTTP {status}.{hint}")
    try:
        content: str = json.loads(body)["choices"][0]["message"]["content"] or ""
        return content.encode(errors="replace").decode()
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unanswered("The endpoint's answer is no chat completion.") from None


def _post(url: str, body: bytes) -> tuple[int, bytes]:
    """http.client follows no redirect and uses no proxy, so the text goes nowhere else."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Unanswered(f"{URL} must start with http:// or https://.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get(KEY, "").strip():
        headers["Authorization"] = f"Bearer {key}"
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = connect(
        parts.hostname, parts.port or connect.default_port, timeout=TIMEOUT_SECONDS
    )
    try:
        connection.request("POST", f"{path}?{parts.query}".rstrip("?"), body, headers)
        response = connection.getresponse()
        return response.status, response.read(MAX_ANSWER_BYTES)
    finally:
        connection.close()
