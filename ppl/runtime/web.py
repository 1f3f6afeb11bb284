"""One HTTP exchange, with time-outs, and with redirects followed as Taverna's client does."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message
from http.client import HTTPException, IncompleteRead
from string import punctuation
from typing import Any
from urllib import request
from urllib.parse import quote, urlsplit

from ppl.runtime.activities.base import ActivityError

# How long a server may stay silent when the user has set no time limit.
SILENCE_SECONDS = 300.0
_CREDENTIALS = ("Authorization", "Cookie")


@dataclass(frozen=True)
class Response:
    status: int
    # After redirects.
    url: str
    headers: Message
    body: bytes


def exchange(
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None,
    time_limit: float | None,
) -> Response:
    """Any status is a response. Raises ActivityError if there is none."""
    started = time.monotonic()
    try:
        sent = request.Request(
            quote(url, safe=f"{punctuation} "), body, dict(headers), method=method
        )
        with _opener().open(sent, timeout=time_limit or SILENCE_SECONDS) as response:
            chunks = []
            while chunk := response.read1(2**20):
                chunks.append(chunk)
                if time_limit and time.monotonic() - started > time_limit:
                    raise TimeoutError("timed out")
            if response.length:
                raise IncompleteRead(b"".join(chunks), response.length)
            return Response(response.status, response.url, response.headers, b"".join(chunks))
    except (OSError, HTTPException, ValueError) as error:
        raise ActivityError(f"{method} {url} failed: {getattr(error, 'reason', error)}") from error


def _opener() -> request.OpenerDirector:
    """Unlike urllib's default, it opens nothing but http and https."""
    opener = request.OpenerDirector()
    for handler in (
        request.ProxyHandler,
        request.UnknownHandler,
        request.HTTPHandler,
        request.HTTPSHandler,
        request.HTTPCookieProcessor,
        request.HTTPErrorProcessor,
        _Redirects,
        _AnyStatus,
    ):
        opener.add_handler(handler())
    return opener


class _Redirects(request.HTTPRedirectHandler):
    def redirect_request(
        self, sent: request.Request, response: Any, status: int, reason: str, headers: Any, url: str
    ) -> request.Request | None:
        if sent.get_method() != "GET" and status != 303:
            return None
        same_origin = urlsplit(url)[:2] == urlsplit(sent.full_url)[:2]
        dropped = ("Content-type", *(() if same_origin else _CREDENTIALS))
        kept = {name: value for name, value in sent.headers.items() if name not in dropped}
        return request.Request(url, headers=kept)


class _AnyStatus(request.BaseHandler):
    def http_error_default(self, sent: request.Request, response: Any, *_: object) -> Any:
        return response
