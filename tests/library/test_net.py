"""java.net, compiled, against real BeanShell. Every connection is to a server of the test's own."""

import random
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.library.compare import agree, attempts

PARTS = "Protocol Authority UserInfo Host Port DefaultPort Path File Query Ref"
READ = """String read(in) { b = new ByteArrayOutputStream(); int n;
    while ((n = in.read()) != -1) b.write(n); in.close(); return b.toString(); }"""
SHOWN = ("Host", "Content-Type", "Content-Length", "Authorization", "X-A", "Pragma")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        _, kind, *rest = self.path.split("/", 2)
        body = f"{self.requestline} {[self.headers.get_all(n) for n in SHOWN]} {sent}".encode()
        self.send_response(int(kind) if kind.isdigit() else 302 if kind == "loop" else 200)
        self.send_header("Connection", "close")
        self.send_header("Content-Type", "text/plain; charset=UTF-8")
        self.send_header("X-B", "first")
        self.send_header("X-B", "last")
        if rest or kind == "loop":
            self.send_header("Location", rest[0] if rest else "/loop")
        if kind == "chunked":
            self.send_header("Transfer-Encoding", "chunked")
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        elif kind != "unmeasured":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = answer

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_parsing():
    rng = random.Random(1)
    starts = [
        "",
        "",
        "",
        "http:",
        "http://",
        "HTTPS://h",
        "file:",
        "file://",
        "url:ftp://u:p@h",
        "x:",
    ]
    pieces = [*"//..?#a: é", "../", "./", "/b/", "/c", "h.org", ":80", "%20"]
    specs = [
        rng.choice(starts) + "".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(1500)
    ]
    bases = [
        "http://h/a/b/c?q#r",
        "http://h",
        "http://h/",
        "file:/a/b",
        "file:a/b",
        "https://u@h:1/x",
    ]
    calls = ["new URL(a)", "u = new URL(new URL(b), a)"]
    text = 'u = new URL("http://unset");' + attempts(
        *calls, *(f"u.get{p}()" for p in PARTS.split())
    )
    agree(text, a=specs, b=rng.choices(bases, k=len(specs)), may_refuse=0.2)


def test_form_coding():
    rng = random.Random(2)
    pieces = [*"a+ *~.%é€😀\ud83d/", "%41", "%c3", "%A9", "%2B", "%g", "%ff"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 5))) for _ in range(400)]
    text = attempts("URLEncoder.encode(a)", "URLEncoder.encode(a, b)", "URLDecoder.decode(a, b)")
    agree(text, a=texts, b=rng.choices(["UTF-8", "ISO-8859-1", "UTF-16"], k=400), may_refuse=0.2)


PATHS = [
    *(
        "",
        "?q",
        "/a%20b?x=é|y#z",
        "/chunked",
        "/unmeasured",
        "/404",
        "/410",
        "/500",
        "/403",
        "/loop",
    ),
    *("/301//moved", "/302//404", "/303//x", "/307//x", "/308//x"),
]


@pytest.mark.parametrize(
    "setup",
    [
        "",
        'c.setRequestProperty("Authorization", "a"); c.connect();',
        "c.setInstanceFollowRedirects(false); c.setUseCaches(false);",
        'c.setRequestMethod("HEAD");',
        'c.addRequestProperty("X-A", "1"); c.setDoOutput(true); c.getOutputStream().write(65);',
        'c.setRequestMethod("PUT"); c.setDoOutput(true); c.getOutputStream().write(65);',
        'c.setRequestMethod("POST");',
    ],
)
def test_http(site, setup):
    text = f"{READ} c = (HttpURLConnection) new URL(a).openConnection(); {setup}" + attempts(
        *("c.getResponseCode()", "c.getResponseMessage()", "c.getContentLength()", "c.getURL()"),
        *("c.getContentType()", "c.getContentEncoding()", 'c.getHeaderField("x-b")'),
        *(
            "read(c.getInputStream())",
            "c.getErrorStream() == null",
            "read(new URL(a).openStream())",
        ),
    )
    agree(text, a=[site + path for path in (*PATHS, "/302/" + site.replace("http", "https"))])


def test_silent_and_closed_ports():
    text = "c = new URL(a).openConnection(); c.setReadTimeout(50);"
    with socket.create_server(("127.0.0.1", 0)) as silent, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        urls = [f"http://127.0.0.1:{port.getsockname()[1]}/" for port in (silent, closed)]
        agree(text + attempts("c.getInputStream().read()", "c.getContentLength()"), a=urls)


def test_file_urls(tmp_path):
    (tmp_path / "a b").write_text("text")
    text = READ + attempts(
        "new URL(a).openConnection().getContentLength()", "read(new URL(a).openStream())"
    )
    names = ("a b", "a%20b", "a%20b#c", "a%20b?c", "absent")
    agree(text, a=[f"file:{host}{tmp_path}/{name}" for host in ("", "//") for name in names])
