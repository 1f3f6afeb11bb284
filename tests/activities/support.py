"""Runs one service as a processor would, and loads the Java libraries that serve as oracles."""

import functools
import os
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock

from ppl.runtime.activities.base import Port, Workspace
from ppl.runtime.jvm import jars, machine
from ppl.taverna.model import Nested
from ppl.taverna.services.base import Site
from tools.authoring.design import ports


def call(service, outputs, workspace=None, **inputs):
    """`outputs` lists the connected ports, such as "a b:1". Gives their values by name."""
    site = Site("P", tuple(map(Port, inputs)), ports(outputs))
    return invoke(service.build(site), inputs, workspace)


def invoke(activity, inputs, workspace=None):
    results = activity.open(workspace or Workspace())(*(inputs[p.name] for p in activity.inputs))
    return {port.name: value for port, value in zip(activity.outputs, results, strict=True)}


def processors(workflow, prefix=""):
    """Each processor at any level, with its path."""
    for processor in workflow.processors:
        yield prefix + processor.name, processor
        for binding in processor.activities:
            if isinstance(binding.service, Nested):
                yield from processors(binding.service.workflow, f"{prefix}{processor.name}/")


def site_of(processor, binding):
    return Site(
        processor.name,
        tuple(
            Port(binding.input_map[p.name], p.depth)
            for p in processor.inputs
            if p.name in binding.input_map
        ),
        tuple(map(Port, binding.output_map)),
    )


@functools.cache
def java(name, *libraries):
    loader = machine.class_loader(jars.resolve(libraries))
    from jpype import JClass

    return JClass(name, loader=loader)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        self.server.answering.wait()
        status, headers, body = (
            self.server.replies.pop(0) if self.server.replies else (200, {}, b"")
        )
        with suppress(ConnectionError):
            self.send_response_only(status)
            for header in {"Content-Length": str(len(body)), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PUT = answer


class _Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.replies = [], []
        self.answering = threading.Event()
        self.answering.set()

    def reply(self, status, headers, body=b""):
        self.replies.append((status, headers, body))


@contextmanager
def serving():
    """A loopback HTTP server that records requests, and gives the replies queued on it."""
    with _Server() as server, mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
