"""java.net.URL and URI, and the form encoding of URLEncoder and URLDecoder."""

import re
import string
from dataclasses import dataclass, replace
from urllib.parse import quote

from ppl.runtime.java import charsets
from ppl.runtime.java.failures import EvalError, Unsupported
from ppl.runtime.java.files import File
from ppl.runtime.java.throwables import IllegalArgumentException, IOException
from ppl.runtime.java.utf16 import UP_TO_SPACE
lazy from ppl.runtime.java.connections import open_stream

_DEFAULT_PORTS = {"http": 80, "https": 443, "ftp": 21, "file": -1}
_OTHER_PROTOCOLS = ("jar", "jmod", "jrt", "mailto")
_SPEC = re.compile(
    r"(?i:url:)?(?:(?P<protocol>[^\W\d_](?:[^\W_]|[.+-])*):)?"
    r"(?://(?!//)(?P<authority>[^/?#]*))?(?P<path>[^?#]*)(?:\?(?P<query>[^#]*))?(?:#(?P<ref>.*))?",
    re.DOTALL,
)
# Java's checks of anything stranger vary from one update to the next.
_AUTHORITY = re.compile(
    r"(?:([\w.~%!$&'()*+,;=:-]*)@)?([\w.~-]*|\[::1\])(?::([0-9]{0,9}))?", re.ASCII
)
_UNSAFE = re.compile(r"[^A-Za-z0-9 *._-]+")
_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+|(%.{0,2})|\+", re.DOTALL)


class MalformedURLException(IOException, package="java.net"): ...


@dataclass(frozen=True, eq=False)
class URL:
    protocol: str
    authority: str | None = None
    user: str | None = None
    host: str = ""
    port: int = -1
    path: str = ""
    query: str | None = None
    ref: str | None = None

    def __str__(self) -> str:
        authority = f"//{self.authority}" if self.authority else ""
        ref = "" if self.ref is None else f"#{self.ref}"
        return f"{self.protocol}:{authority}{self.file()}{ref}"

    def __eq__(self, other: object) -> bool:
        if self is not other and isinstance(other, URL):
            raise Unsupported("comparing URLs")  # Java looks their hosts up
        return self is other

    def file(self) -> str:
        return self.path if self.query is None else f"{self.path}?{self.query}"

    def default_port(self) -> int:
        return _DEFAULT_PORTS[self.protocol]

    def content(self) -> bytes:
        if self.protocol not in ("http", "https"):
            raise EvalError(f"the URL {self} is no Taverna value")
        return bytes(open_stream(self).read_all())


def accepts(*arguments: str | None) -> bool:
    """Leaves a script to Java if it names a URL that could not be opened here."""
    try:
        return arguments[-1] is None or parse_url(arguments[-1]).protocol != "ftp"
    except (MalformedURLException, Unsupported) as error:
        return isinstance(error, MalformedURLException)


def parse_url(spec: str) -> URL:
    return resolve_url(None, spec)


def resolve_url(context: URL | None, spec: str) -> URL:
    parts = _SPEC.fullmatch(spec.strip(UP_TO_SPACE))
    assert parts
    protocol = parts["protocol"] and parts["protocol"].lower()
    if context and (not protocol or (protocol == context.protocol and context.path[:1] == "/")):
        url = replace(context, query=parts["query"], ref=parts["ref"])
        if parts["authority"] is None and not parts["path"]:
            if parts["query"] is not None:
                return replace(url, path=url.path.rpartition("/")[0] + "/")
            return replace(context, ref=context.ref if url.ref is None else url.ref)
    elif not protocol:
        raise MalformedURLException(f"no protocol: {spec}")
    elif protocol in _OTHER_PROTOCOLS:
        raise Unsupported(f"a {protocol}: URL")
    elif protocol not in _DEFAULT_PORTS:
        raise MalformedURLException(f"unknown protocol: {protocol}")
    else:
        url = URL(protocol, query=parts["query"], ref=parts["ref"])
    if (authority := parts["authority"]) is not None:
        if not (found := _AUTHORITY.fullmatch(authority)):
            raise Unsupported(f"the host {authority!r}")
        user, host, port = found.groups()
        url = replace(url, authority=authority, user=user, host=host, port=int(port or -1))
        url = replace(url, path="") if authority else url
    return replace(url, path=_joined(url, parts["path"]))


def _joined(base: URL, path: str) -> str:
    if not path or path.startswith("/"):
        return path or base.path
    if not base.path:
        return path if base.authority is None else f"/{path}"
    folder, slash, _ = base.path.rpartition("/")
    path = f"{folder}{slash if base.authority is None else '/'}{path}"
    while "/./" in path:
        path = path.replace("/./", "/")
    # Java keeps a `..` that would climb above the root, and is erratic after one.
    while (shorter := re.sub(r"/(?!\.\./)[^/]*/\.\.(?:/|\Z)", "/", path, count=1)) != path:
        path = shorter
    if "/.." in path and not re.fullmatch(r"(?:/\.\.)+/[^./][^/]*(?:/[^./][^/]*)*/?", path):
        raise Unsupported(f"the relative path {path!r}")
    path = path[2:] if path.startswith("./") and len(path) > 2 else path
    return path[:-1] if path.endswith("/.") else path


@dataclass(frozen=True)
class URI:
    """Only as the way from a file to its URL."""

    text: str

    def __str__(self) -> str:
        return self.text

    def to_url(self) -> URL:
        return parse_url(self.text)


def file_uri(file: File) -> URI:
    path = file.absolute_path()
    if file.absolute_file().is_directory() and not path.endswith("/"):
        path += "/"
    # Beyond ASCII, only controls and spaces are escaped.
    unsafe = r"[^\w!$&'()*+,./:;=@~\x80-\uffff-]|[\x80-\xa0]|(?u:\s)"
    return URI("file:" + re.sub(unsafe, lambda found: quote(found[0]), path, flags=re.ASCII))


def encode_form(text: str, charset: str | charsets.Charset = "UTF-8") -> str:
    encode = charsets.named(charset).encode
    escaped = _UNSAFE.sub(lambda run: "%" + encode(run[0]).hex("%").upper(), text)
    return escaped.replace(" ", "+")


def decode_form(text: str, charset: str | charsets.Charset = "UTF-8") -> str:
    decode = charsets.named(charset).decode

    def unescape(run: re.Match[str]) -> str:
        if run[0] == "+":
            return " "
        if not (faulty := run[1]):
            return decode(bytes.fromhex(run[0].replace("%", "")))
        if len(faulty) < 3:
            raise IllegalArgumentException("URLDecoder: Incomplete trailing escape (%) pattern")
        if not faulty.isascii() or faulty[1] in "+-":
            raise Unsupported(f"the escape {faulty!r}")
        index = int(faulty[1] in string.hexdigits)
        raise IllegalArgumentException(
            "URLDecoder: Illegal hex characters in escape (%) pattern - "
            f'Error at index {index} in: "{faulty[1:]}"'
        )

    return _ESCAPES.sub(unescape, text)
