"""Lays a drawing out, with the Graphviz that pygraphviz's wheel holds."""

import subprocess
import sys

from lxml import etree

from ppl.explaining import dot
from ppl.explaining.subject import Subject
from ppl.runtime.errors import UsageError

_MOST_LINES = 3000
_SECONDS = 30
_PROGRAM = """\
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
sys.stdout.buffer.write(graph.draw(format="svg", prog="dot"))
"""


class LayoutError(UsageError):
    pass


def laid_out(source: str) -> etree._Element:
    advice = "--format dot and --format text have no such limit."
    if source.count("\n") > _MOST_LINES:
        raise LayoutError(f"the graph has over {_MOST_LINES:,} shapes and links. {advice}")
    # In a process of its own, because nothing else can stop Graphviz. -P keeps the current folder,
    # which may be a stranger's, off the module path.
    command = [sys.executable, "-P", "-c", _PROGRAM]
    try:
        done = subprocess.run(command, input=source.encode(), capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise LayoutError(f"the graph could not be laid out in {_SECONDS} s. {advice}") from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise LayoutError(f"Graphviz failed ({last_words or done.returncode}). Try --format dot.")
    picture = etree.fromstring(done.stdout, etree.XMLParser(remove_comments=True))
    # Browsers would show these, the made-up names of shapes, as tooltips.
    etree.strip_elements(picture, "{*}title")
    # Graphviz draws links across a frame's title, so the title goes on top, with a halo.
    for title in picture.findall(".//{*}g[@class='cluster']//{*}text"):
        title.attrib.update({"stroke": "#f7f8fa", "stroke-width": "3", "paint-order": "stroke"})
        title.set("pointer-events", "none")
        picture[0].append(title)
    return picture


def render(subject: Subject) -> str:
    return etree.tostring(laid_out(dot.render(subject)), encoding="unicode")
