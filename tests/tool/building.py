"""Builds a tool from a few settings, and calls it as the stage runner would."""

import tempfile
import time
from pathlib import Path

import psutil

from ppl.runtime.activities.base import Port, Workspace
from ppl.taverna.services import tool
from ppl.taverna.services.base import Site

LOCAL = "789663B8-DA91-428A-9F7D-B3F3DA185FD4"


def build(
    command,
    inputs=None,
    *,
    outputs=None,
    static=(),
    stdin=False,
    prefix="/bin/sh -c",
    mechanism="",
    codes=(),
    read=("STDOUT",),
    **site_settings,
):
    """`inputs` maps each port to its flags. Returns the activity and the warnings' codes."""
    inputs = {"v": {}} if inputs is None else inputs
    outputs = outputs or {}
    service = tool.from_json(
        {
            "mechanismType": LOCAL,
            "mechanismXML": f"<l><shellPrefix>{prefix}</shellPrefix>{mechanism}</l>",
            "toolDescription": {
                "command": command,
                "inputs": [{"port": p, "input": {"tag": p} | f} for p, f in inputs.items()],
                "staticInputs": static,
                "outputs": [{"port": p, "output": {"path": path}} for p, path in outputs.items()],
                "includeStdIn": stdin,
                "validReturnCodes": codes,
            },
        }
    )
    ports = [*inputs, *(["STDIN"] if stdin else [])]
    site = Site("P", tuple(map(Port, ports)), tuple(map(Port, [*read, *outputs])), **site_settings)
    return service.build(site), [warning.code for warning in site.warnings]


def opened(activity, scratch, **settings):
    def new_folder(parent=None):
        return Path(tempfile.mkdtemp(dir=parent or scratch))

    return activity.open(Workspace(new_folder=new_folder, **settings))


def call(scratch, command, *values, **settings):
    """Standard output."""
    activity, _ = build(command, **settings)
    return opened(activity, scratch)(*values)[0].decode()


def ends(pid, seconds=10):
    """Whether a process is gone soon. A zombie is, since nothing may be there to reap it."""
    for _ in range(seconds * 50):
        try:
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


def written(path, seconds=60):
    """The numbers on the line that a tool is about to write."""
    for _ in range(seconds * 50):
        if path.exists() and path.read_text().endswith("\n"):
            return [int(number) for number in path.read_text().split()]
        time.sleep(0.02)
    raise TimeoutError(path)
