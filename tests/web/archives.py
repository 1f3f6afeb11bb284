"""WARC records for tests, written by FastWARC where they are to be sound."""

import io

from fastwarc.warc import WarcRecord, WarcRecordType


def record(block, url="http://example.org/", kind="response", **headers):
    made = WarcRecord()
    made.init_headers(getattr(WarcRecordType, kind), b"test")
    made.headers["WARC-Date"] = "2020-01-02T03:04:05Z"
    made.headers["WARC-Target-URI"] = url
    made.headers["Content-Type"] = "application/http; msgtype=response"
    for name, value in headers.items():
        made.headers[name.replace("_", "-")] = value
    made.set_bytes_content(block)
    made.write(file := io.BytesIO(), checksum_data=True)
    return file.getvalue()


def response(body, *headers, status=200, **options):
    lines = [f"HTTP/1.1 {status} Text", *(headers or ["Content-Type: text/html"]), "", ""]
    return record("\r\n".join(lines).encode() + body, **options)


def bare(block, error=0, newline=b"\r\n", url=b"u"):
    """As short as a record can be, and perhaps with a wrong length."""
    length = b"Content-Length: %d" % (len(block) + error)
    lines = [b"WARC/0.18", b"WARC-Type: resource", b"WARC-Target-URI: " + url, length, b""]
    return newline.join([*lines, block, b"", b""])
