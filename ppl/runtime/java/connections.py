"""Opening a URL. Java sends the path as written, uses no proxy and by default waits for ever."""

import functools
import re
from urllib.parse import unquote
lazy import socket
lazy import ssl
lazy from http.client import HTTPException, HTTPResponse, IncompleteRead, RemoteDisconnected

from ppl.runtime.java.failures import Unsupported
from ppl.runtime.java.files import File, FileNotFoundException
from ppl.runtime.java.streams import (
    BufferedInputStream,
    ByteArrayOutputStream,
    FileInputStream,
    InputStream,
    OutputStream,
)
from ppl.runtime.java.throwables import IllegalArgumentException, IllegalStateException, IOException
from ppl.runtime.java.urls import URL, MalformedURLException, resolve_url
from ppl.runtime.java.utf16 import to_units, well_formed

_REDIRECTS = (300, 301, 302, 303, 307)
_MOST_REDIRECTS = 20
_PRIVATE_HEADERS = ("authorization", "cookie", "cookie2")
_DEFAULT_HEADERS = {
    "User-Agent": "Java/17",
    "Accept": "text/html, image/gif, image/jpeg, */*; q=0.2",
}
# Java silently ignores a script's values for these.
_RESTRICTED = re.compile(
    r"access-control-request-(headers|method)|content-(length|transfer-encoding)|host|keep-alive"
    r"|origin|trailer|transfer-encoding|upgrade|via|connection|sec-.*"
)


class SocketException(IOException, package="java.net"): ...


class ConnectException(SocketException, package="java.net"): ...


class ProtocolException(IOException, package="java.net"): ...


class SocketTimeoutException(IOException, package="java.net"): ...


class UnknownHostException(IOException, package="java.net"): ...


class URLConnection:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.connected = False
        self.sends = False
        self.caches = True
        self.headers: list[tuple[str, str]] = []
        self.timeouts: dict[str, float | None] = {"connect": None, "read": None}

    def connect(self) -> None:
        self.input()

    def input(self) -> InputStream:
        raise NotImplementedError

    def output(self) -> OutputStream:
        raise Unsupported("writing to a file: URL")

    def header(self, name: str) -> str | None:
        raise NotImplementedError

    def content_length(self) -> int:
        length = self.header("content-length") or ""
        return int(length) if re.fullmatch("[0-9]{1,10}", length) and int(length) < 2**31 else -1

    def configure(self, _setting: bool = False) -> None:
        """Also stands for a setting that changes nothing here."""
        if self.connected:
            raise IllegalStateException("Already connected")

    def set_caching(self, wanted: bool) -> None:
        self.configure()
        self.caches = wanted

    def set_input(self, wanted: bool) -> None:
        self.configure()
        if not wanted:
            raise Unsupported("setDoInput(false)")

    def set_output(self, wanted: bool) -> None:
        self.configure()
        self.sends = wanted

    def set_header(self, name: str, value: str) -> None:
        self.configure()
        self.headers = [header for header in self.headers if header[0].lower() != name.lower()]
        self.add_header(name, value)

    def add_header(self, name: str, value: str) -> None:
        self.configure()
        if re.search(r"[\r\n]", name + value) or ":" in name:
            raise Unsupported("a line break in a header")
        if not _RESTRICTED.fullmatch(name.lower()):
            self.headers.append((name, value))

    def set_timeout(self, stage: str, milliseconds: int) -> None:
        if milliseconds < 0:
            raise IllegalArgumentException("timeouts can't be negative")
        self.timeouts[stage] = milliseconds / 1000 or None


class FileConnection(URLConnection):
    def __init__(self, url: URL) -> None:
        super().__init__(url)
        try:
            path = unquote(well_formed(url.path), errors="strict")
        except UnicodeDecodeError:
            path = None
        if path is None or re.search("%(?![0-9a-fA-F]{2})", url.path):
            raise Unsupported(f"the escapes in {url}")
        self._file = File(to_units(path))
        self._stream: InputStream | None = None
        if url.host.lower() not in ("", "localhost") or self._file.is_directory():
            raise Unsupported(f"{url}, which is no local file,")

    def input(self) -> InputStream:
        self._stream = self._stream or BufferedInputStream(FileInputStream(self._file))
        self.connected = True
        return self._stream

    def header(self, name: str) -> str | None:
        if name.lower() in ("content-type", "last-modified"):
            raise Unsupported(f"the {name} of a file: URL")
        return str(self._file.length()) if name.lower() == "content-length" else None


class HttpURLConnection(URLConnection):
    def __init__(self, url: URL) -> None:
        super().__init__(url)
        if "\n" in str(url):
            raise MalformedURLException("Illegal character in URL")
        self.method = "GET"
        self.follows_redirects = True
        self._link: socket.socket | None = None
        self._body: ByteArrayOutputStream | None = None
        self._outcome: _Body | IOException | None = None

    def set_method(self, method: str) -> None:
        if self.connected:
            raise IllegalStateException("connect in progress")
        if method not in ("GET", "POST", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE"):
            raise ProtocolException(f"Invalid HTTP method: {method}")
        self.method = method

    def set_follows_redirects(self, follows: bool) -> None:
        self.follows_redirects = follows

    def connect(self) -> None:
        if not self.connected:
            self._link = self._socket()  # the request is sent only when the answer is wanted
            self.connected = True

    def output(self) -> OutputStream:
        if not self.sends:
            raise ProtocolException(
                "cannot write to a URLConnection if doOutput=false - call setDoOutput(true)"
            )
        if self._outcome:
            raise ProtocolException("Cannot write output after reading input.")
        self.connect()
        self.method = "POST" if self.method == "GET" else self.method
        self._body = self._body or ByteArrayOutputStream()
        return self._body

    def input(self) -> InputStream:
        status = self.status()
        if status in (404, 410):
            raise FileNotFoundException(str(self.url))
        if status >= 400:
            raise IOException(f"Server returned HTTP response code: {status} for URL: {self.url}")
        return self._answer()

    def error_stream(self) -> InputStream | None:
        answer = self._outcome
        failed = isinstance(answer, _Body) and answer.response.status >= 400
        empty = self.method == "HEAD" or (failed and self.header("content-length") == "0")
        return self._answer() if failed and not empty else None

    def status(self) -> int:
        return self._answer().response.status

    def reason(self) -> str | None:
        return self._answer().response.reason or None

    def header(self, name: str) -> str | None:
        try:
            values = self._answer().response.headers.get_all(name)
        except IOException:
            return None
        return values[-1].strip() if values else None

    def disconnect(self) -> None:
        if isinstance(self._outcome, _Body):
            self._outcome.close()

    def _answer(self) -> _Body:
        if self._outcome is None:
            self.connected = True
            try:
                self._outcome = _Body(self._follow())
            except IOException as error:
                self._outcome = error
        if isinstance(self._outcome, IOException):
            raise self._outcome
        return self._outcome

    def _follow(self) -> HTTPResponse:
        for _ in range(_MOST_REDIRECTS):
            response = self._exchange()
            locations = response.headers.get_all("location")
            if not (self.follows_redirects and locations and response.status in _REDIRECTS):
                return response
            target = resolve_url(self.url, locations[-1])
            if target.protocol != self.url.protocol:
                return response
            response.close()
            if self.method == "POST" and response.status != 307:
                self.method, self._body, self.headers = "GET", None, []
            elif (target.host.lower(), target.port) != (self.url.host.lower(), self.url.port):
                self.headers = [h for h in self.headers if h[0].lower() not in _PRIVATE_HEADERS]
            self.url = target
        raise ProtocolException(f"Server redirected too many  times ({_MOST_REDIRECTS})")

    def _exchange(self) -> HTTPResponse:
        request = self._request()
        link, self._link = self._link or self._socket(), None
        with link:
            try:
                link.settimeout(self.timeouts["read"])
                link.sendall(request)
                response = HTTPResponse(link, method=self.method)
                response.begin()
            except (OSError, HTTPException) as error:
                raise _failure(error) from None
        return response

    def _request(self) -> bytes:
        url = self.url
        if "\r" in url.file():
            raise Unsupported("a line break in a URL")
        port = "" if url.port in (-1, url.default_port()) else f":{url.port}"
        defaults = {"Host": url.host + port, **_DEFAULT_HEADERS, "Connection": "close"}
        if not self.caches:
            defaults |= {"Cache-Control": "no-cache", "Pragma": "no-cache"}
        body = b""
        if self._body:
            body = bytes(self._body.data)
            defaults["Content-Length"] = str(len(body))
            if self.method != "PUT":
                defaults["Content-Type"] = "application/x-www-form-urlencoded"
        given = {name.lower() for name, _ in self.headers}
        headers = self.headers + [h for h in defaults.items() if h[0].lower() not in given]
        target = url.file() if url.path else "/" + url.file()
        lines = [f"{self.method} {target} HTTP/1.1", *map(": ".join, headers), "", ""]
        return well_formed("\r\n".join(lines)).encode() + body

    def _socket(self) -> socket.socket:
        host = self.url.host.strip("[]")
        port = self.url.default_port() if self.url.port == -1 else self.url.port
        if port > 0xFFFF or not host:
            raise Unsupported(f"the address of {self.url}")
        try:
            plain = socket.create_connection((host, port), self.timeouts["connect"])
            if self.url.protocol == "http":
                return plain
            return _tls().wrap_socket(plain, server_hostname=host)
        except socket.gaierror, UnicodeError:
            raise UnknownHostException(host) from None
        except TimeoutError:
            raise SocketTimeoutException("Connect timed out") from None
        except OSError as error:
            raise _failure(error) from None


class _Body(InputStream):
    def __init__(self, response: HTTPResponse) -> None:
        self.response = response
        self._closed = False

    def take(self, limit: int) -> bytes:
        if self._closed:
            raise IOException("stream is closed")
        try:
            return self.response.read1(limit)
        except (OSError, HTTPException) as error:
            raise _failure(error) from None

    def close(self) -> None:
        self._closed = True
        self.response.close()


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _failure(error: Exception) -> IOException:
    match error:
        case ConnectionRefusedError():
            return ConnectException("Connection refused")
        case TimeoutError():
            return SocketTimeoutException("Read timed out")
        case RemoteDisconnected():
            return SocketException("Unexpected end of file from server")
        case ConnectionError():
            return SocketException("Connection reset")
        case IncompleteRead():
            return IOException("Premature EOF")
    return IOException(str(error))


def open_connection(url: URL) -> URLConnection:
    if url.protocol == "ftp":
        raise Unsupported("an ftp: URL")
    return FileConnection(url) if url.protocol == "file" else HttpURLConnection(url)


def open_stream(url: URL) -> InputStream:
    return open_connection(url).input()
