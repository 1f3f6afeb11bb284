"""HDFS: through libhdfs where that is installed, and else through WebHDFS."""

import getpass
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from xml.etree import ElementTree

import fsspec
import requests
from fsspec.config import conf as fsspec_settings
from fsspec.implementations.webhdfs import WebHDFile, WebHDFS
from requests.adapters import HTTPAdapter
from urllib3 import Retry

_WEB_PORT = 9870
# To connect, and between two pieces of an answer.
_TIMEOUT_SECONDS = (20, 300)
_ERRORS: dict[str, type[OSError]] = {
    "FileNotFoundException": FileNotFoundError,
    "AccessControlException": PermissionError,
    "SecurityException": PermissionError,
}


class _Adapter(HTTPAdapter):
    """fsspec waits for ever, and would take a data node's error message for a file's content."""

    def send(self, request: Any, *arguments: Any, **keywords: Any) -> requests.Response:
        keywords["timeout"] = _TIMEOUT_SECONDS
        try:
            response = super().send(request, *arguments, **keywords)
        except requests.RequestException as error:
            address = urlsplit(request.url).netloc
            raise ConnectionError(f"WebHDFS at {address} does not answer") from error
        # Kerberos answers a 401 itself.
        if response.ok or response.status_code == requests.codes.unauthorized:
            return response
        try:
            remote = response.json()["RemoteException"]
            kind, message = remote["exception"], remote["message"].partition("\n")[0]
        except ValueError, KeyError:
            kind, message = "", f"WebHDFS answered {response.status_code} {response.reason}"
        raise _ERRORS.get(kind, OSError)(message)


class _File(WebHDFile):  # type: ignore[misc]
    """Creates a file together with its first chunk. Most have only one."""

    def _initiate_upload(self) -> None:
        self._exists = "a" in self.mode

    def _upload_chunk(self, final: bool = False) -> bool:
        if (data := self.buffer.getvalue()) or not self._exists:
            operation, method = ("APPEND", "post") if self._exists else ("CREATE", "put")
            answer = self.fs._call(operation, method, self.path, redirect=False, overwrite="true")
            node = self.fs._apply_proxy(answer.headers["Location"])
            headers = {"content-type": "application/octet-stream"}
            self.fs.session.request(method, node, data=data, headers=headers).raise_for_status()
            self._exists = True
        return True


class WebHdfs(WebHDFS):  # type: ignore[misc]
    def _connect(self) -> None:
        super()._connect()
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, _Adapter(max_retries=Retry(connect=2)))

    @classmethod
    def _strip_protocol(cls, path: str) -> str:
        """fsspec would end a name at `#` or `?`, and so take one file for another."""
        return re.sub(r"^webhdfs://[^/]*", "", path) or "/"

    def _open(self, path: str, mode: str = "rb", **_: Any) -> _File:
        return _File(self, path, mode=mode, tempdir=None, autocommit=True)

    def mv(self, path1: str, path2: str, **_: Any) -> None:
        """Atomic. Without the option, a rename that fails would raise nothing."""
        self._call("RENAME", "put", path1, destination=path2, renameoptions="OVERWRITE")

    def ukey(self, path: str) -> str:
        """Not the checksum, which takes a round of the data nodes."""
        return str(self.info(path)["modificationTime"])


def _site_settings() -> dict[str, str]:
    home = Path(os.environ.get("HADOOP_HOME", "/"))
    folders = [os.environ.get("HADOOP_CONF_DIR"), home / "etc" / "hadoop", "/etc/hadoop/conf"]
    sites = (Path(f, f"{site}-site.xml") for f in folders if f for site in ("core", "hdfs"))
    settings: dict[str, str] = {}
    for site in filter(Path.is_file, sites):
        try:
            for entry in ElementTree.parse(site).iter("property"):
                name, value = (entry.findtext(tag, "").strip() for tag in ("name", "value"))
                settings.setdefault(name, value)
        except ElementTree.ParseError as error:
            raise ValueError(f"{site} is damaged: {error}") from None
    return settings


def _libhdfs_reaches(authority: str) -> bool:
    # Without a class path it would print Java's complaints, and then fail.
    if "CLASSPATH" not in os.environ:
        return False
    try:
        fsspec.url_to_fs(f"hdfs://{authority}/")
    except OSError, ImportError:
        return False
    return True


def _web_addresses(authority: str) -> list[str]:
    """Of the name node, or of each in a service with several."""
    settings, setting = _site_settings(), "dfs.namenode.http-address"
    host = urlsplit(f"//{authority}" if authority else settings.get("fs.defaultFS", "")).netloc
    if not host:
        raise ValueError("it names no host, and Hadoop's configuration has no fs.defaultFS")
    if nodes := settings.get(f"dfs.ha.namenodes.{host}"):
        return [settings.get(f"{setting}.{host}.{node.strip()}", "") for node in nodes.split(",")]
    port = urlsplit(f"//{settings.get(setting, '')}").port or _WEB_PORT
    return [f"{urlsplit(f'//{host}').hostname}:{port}"]


def _web_root(user: str, address: str) -> str:
    if not (user or {"kerberos", "token", "user"} & fsspec_settings.get("webhdfs", {}).keys()):
        user = os.environ.get("HADOOP_USER_NAME") or getpass.getuser()
    port = "" if urlsplit(f"//{address}").port else f":{_WEB_PORT}"
    return f"webhdfs://{user}{'@' if user else ''}{address}{port}"


@cache
def _root(scheme: str, authority: str) -> str:
    user, _, address = authority.rpartition("@")
    if scheme == "webhdfs":
        return _web_root(user, address)
    if _libhdfs_reaches(authority):
        return f"hdfs://{authority}"
    *others, last = (_web_root(user, web) for web in _web_addresses(address))
    for root in others:
        # A name node on standby refuses to answer.
        with suppress(OSError):
            WebHdfs(**WebHdfs._get_kwargs_from_urls(root)).info("/")
            return root
    return last


def reachable(url: str) -> str:
    """An hdfs:// or webhdfs:// URL, in the form that this computer can use."""
    scheme, _, rest = url.partition("://")
    authority, slash, path = rest.partition("/")
    return _root(scheme, authority) + slash + path
