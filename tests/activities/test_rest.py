from dataclasses import replace

import pytest

from ppl.runtime import web
from ppl.runtime.activities.base import ActivityError, Effect, Port, Workspace
from ppl.runtime.values import Error
from ppl.taverna.services.base import Site
from ppl.taverna.services.rest import Rest
from tests.activities.support import call, serving

ALL_PORTS = "responseBody status redirection actualURL responseHeaders:1"


@pytest.fixture
def server():
    with serving() as running:
        yield running


def service(url, **changes):
    return replace(Rest("GET", url, {}, "text/plain", binary=False, escape=True), **changes)


def fetch(server, workspace=None):
    return call(service(server.url), ALL_PORTS, workspace)


def test_values_are_escaped_in_the_url_and_in_headers(server):
    rest = service(server.url + "/{a}?q={b}", headers={"Accept": "text/plain", "X-Key": "k {b}"})
    outputs = call(rest, ALL_PORTS, a="e\u0301/-._~", b="x y\n{a}")
    assert server.requests[0].path == "/%C3%A9%2F%2D%2E%5F%7E?q=x%20y%0A%7Ba%7D"
    assert server.requests[0].headers["X-Key"] == "k x%20y%0A%7Ba%7D"
    assert server.requests[0].headers["Accept"] == "text/plain"
    assert outputs["actualURL"] == outputs["redirection"] == server.url + server.requests[0].path


def test_unescaped_values_are_pasted_but_cannot_add_headers(server):
    rest = service(server.url + "/{a}", headers={"X-Key": "{b}"}, escape=False)
    call(rest, "status", a="x/é?z=%20", b="1")
    assert server.requests[0].path == "/x/%C3%A9?z=%20"
    for a, b in [("x y", "1"), ("x", "1\r\nX-Other: 2")]:
        with pytest.raises(ActivityError):
            call(rest, "status", a=a, b=b)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("content_type", "body", "expected"),
    [
        ("text/plain", "é\r\nb\rc".encode(), "é\nb\nc\n"),
        ("text/plain", b"a\n\n", "a\n\n"),
        ('application/xml; charset="ISO-8859-1"', b"\xe9\n", "é\n"),
        ("application/json", b"{}\r\n", b"{}\r\n"),
        ("image/png", b"", ""),
    ],
)
def test_response_bodies(server, content_type, body, expected):
    server.reply(200, {"Content-Type": content_type}, body)
    outputs = fetch(server)
    assert (outputs["responseBody"], outputs["status"]) == (expected, "200")
    assert f"Content-Type: {content_type}" in outputs["responseHeaders"]


def test_undecodable_text_is_counted(server):
    server.reply(200, {"Content-Type": "text/plain"}, b"\xff")
    workspace = Workspace()
    assert fetch(server, workspace)["responseBody"] == "\ufffd\n"
    assert workspace.counts == {"rest_undecodable_response": 1}


@pytest.mark.parametrize("status", [401, 404, 503])
def test_an_error_status_fails_the_body_alone(server, status):
    server.reply(status, {}, b"gone")
    outputs = fetch(server)
    assert outputs["responseBody"] == Error(f"HTTP status {status}: gone")
    assert outputs["status"] == str(status)


@pytest.mark.parametrize(
    ("changes", "inputs", "sent"),
    [
        ({}, {"inputBody": "é"}, b"\xe9"),
        ({"content_type": "text/plain; charset=UTF-8"}, {"inputBody": "€"}, "€".encode()),
        ({"binary": True, "method": "PUT"}, {"inputBody": b"\xff"}, b"\xff"),
        ({}, {}, b""),
    ],
)
def test_request_bodies(server, changes, inputs, sent):
    rest = service(server.url, **{"method": "POST", **changes})
    call(rest, "status", **inputs)
    (request,) = server.requests
    assert (request.command, request.body) == (rest.method, sent)
    assert request.headers["Content-Type"] == rest.content_type


def test_a_body_is_never_sent_with_characters_replaced(server):
    with pytest.raises(ActivityError, match="charset=UTF-8"):
        call(service(server.url, method="POST"), "status", inputBody="€")
    assert not server.requests


def test_redirects_keep_credentials_within_their_origin(server):
    with serving() as other:
        server.reply(302, {"Location": "/second"})
        server.reply(307, {"Location": other.url + "/third"})
        outputs = call(service(server.url, headers={"Authorization": "key"}), ALL_PORTS)
    assert (outputs["status"], outputs["redirection"]) == ("200", other.url + "/third")
    sent = [request.headers["Authorization"] for request in server.requests + other.requests]
    assert sent == ["key", "key", None]


@pytest.mark.parametrize(("status", "methods"), [(302, ["POST"]), (303, ["POST", "GET"])])
def test_a_post_follows_see_other_alone(server, status, methods):
    server.reply(status, {"Location": "/next"})
    call(service(server.url, method="POST"), "status")
    assert [request.command for request in server.requests] == methods


def test_only_http_is_opened(tmp_path):
    (tmp_path / "file").write_text("private")
    with pytest.raises(ActivityError, match="unknown url type"):
        call(service((tmp_path / "file").as_uri()), "responseBody")


def test_a_truncated_response_fails(server):
    server.reply(200, {"Content-Length": "10"}, b"short")
    with pytest.raises(ActivityError):
        fetch(server)


def test_a_silent_server_times_out(server, monkeypatch):
    server.answering.clear()
    with pytest.raises(ActivityError, match="timed out"):
        fetch(server, Workspace(time_limit=0.05))
    monkeypatch.setattr(web, "SILENCE_SECONDS", 0.05)
    with pytest.raises(ActivityError, match="timed out"):
        fetch(server)


def test_check_warns_and_needs_every_placeholder():
    site = Site("P", (Port("a"),), ())
    assert service("http://host.invalid/{a}").build(site).effects() == Effect.NETWORK
    assert [warning.code for warning in site.warnings] == ["rest-service"]
    incomplete = service("http://host.invalid/{a}/{b}").build(site)
    assert site.warnings[-1].code == "required-input"
    with pytest.raises(ActivityError, match="linked to b"):
        incomplete.open(Workspace())()


@pytest.mark.parametrize("url", ["/{a}/{a}", "/{a", "/{}"])
def test_bad_templates(url):
    with pytest.raises(ValueError, match=r"twice|brace"):
        service(url)
