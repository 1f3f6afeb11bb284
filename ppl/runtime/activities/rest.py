"""The REST activity."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ppl.runtime.activities.base import Activity, ActivityError, Effect, Invoke, Port, Workspace
from ppl.runtime.values import Error, Value
lazy from ppl.runtime.web import Response, exchange

PLACEHOLDER = re.compile(r"\{([^{}]+)}")
BODY = "inputBody"
OUTPUTS = (
    Port("responseBody"),
    Port("status"),
    Port("redirection"),
    Port("actualURL"),
    Port("responseHeaders", 1),
)
_CHARSET = re.compile(r"""charset=["']?([^\s;"']+)""", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Rest(Activity):
    method: str
    # The URL and the headers' values are templates, in which {name} stands for an input.
    url: str
    headers: Mapping[str, str]
    # Of the request's body. None for a method that sends none.
    content_type: str | None = None
    escape: bool = True
    outputs: tuple[Port, ...] = OUTPUTS

    def open(self, workspace: Workspace) -> Invoke:
        def invoke(*arguments: Any) -> list[Value]:
            values = {port.name: value for port, value in zip(self.inputs, arguments, strict=True)}
            url = self._filled(self.url, values)
            headers = {name: self._filled(text, values) for name, text in self.headers.items()}
            body = None
            if self.content_type is not None:
                body = self._encoded(values.get(BODY, ""))
                headers = {"Content-Type": self.content_type, **headers}
            response = exchange(self.method, url, headers, body, workspace.time_limit)
            results: dict[str, Value] = {
                "responseBody": _body(response, workspace),
                "status": str(response.status),
                "redirection": response.url,
                "actualURL": url,
                "responseHeaders": [f"{name}: {text}" for name, text in response.headers.items()],
            }
            return [results[port.name] for port in self.outputs]

        return invoke

    def effects(self) -> Effect:
        return Effect.NETWORK if self.method == "GET" else Effect.NETWORK | Effect.WRITES

    def _filled(self, template: str, values: Mapping[str, str]) -> str:
        convert = _escaped if self.escape else str
        return PLACEHOLDER.sub(lambda found: convert(values[found[1]]), template)

    def _encoded(self, body: str | bytes) -> bytes:
        if isinstance(body, bytes):
            return body
        charset = _charset(self.content_type or "") or "ISO-8859-1"
        try:
            return body.encode(charset)
        except (UnicodeError, LookupError) as error:
            raise ActivityError(
                f"The body cannot be sent as {charset}: {error}. "
                "Add '; charset=UTF-8' to the activity's Content-Type"
            ) from error


def _escaped(text: str) -> str:
    octets = unicodedata.normalize("NFC", text).encode(errors="surrogatepass")
    return re.sub(rb"[^A-Za-z0-9]", lambda found: b"%%%02X" % found[0][0], octets).decode()


def _charset(content_type: str) -> str | None:
    found = _CHARSET.search(content_type)
    return found[1] if found else None


def _body(response: Response, workspace: Workspace) -> Value:
    if 400 <= response.status < 600:
        return Error(f"HTTP status {response.status}: {response.body.decode(errors='replace')}")
    if not response.body:
        return ""
    content_type = response.headers.get("Content-Type", "")
    charset = _charset(content_type)
    if not charset and not content_type.lower().startswith("text"):
        return response.body
    try:
        text = response.body.decode(charset or "utf-8")
    except UnicodeError:
        workspace.counts["rest_undecodable_response"] += 1
        text = response.body.decode(charset or "utf-8", errors="replace")
    except LookupError as error:
        raise ActivityError(f"The response is in an unknown charset, {charset}") from error
    return re.sub(r"\r\n?", "\n", text).removesuffix("\n") + "\n"
