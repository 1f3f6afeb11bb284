"""One page that needs no other file and no network."""

import base64
import hashlib
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from lxml import etree
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_alias

from ppl.explaining import subject as facts
from ppl.explaining.charts import charts
from ppl.explaining.dot import Panel, panels
from ppl.explaining.drawing import COLOURS, Drawing
from ppl.explaining.listings import Listing, listings
from ppl.explaining.svg import LayoutError, laid_out
from ppl.explaining.workflow_graph import colour_name
from ppl.plan.description import FOR_DEEPER_INPUTS, describe
from ppl.runtime import __version__
from ppl.runtime.wording import plural

_PAGE = Path(__file__).parent / "page"
# Lexers take quadratic time on some texts.
_LONGEST_HIGHLIGHTED = 20_000


@cache
def _lexer(language: str) -> Lexer:
    lexer: Lexer = get_lexer_by_alias(language)
    return lexer


@lru_cache(1024)
def _highlighted(listing: Listing) -> Markup:
    if len(listing.text) > _LONGEST_HIGHLIGHTED:
        return escape(listing.text)
    return Markup(highlight(listing.text, _lexer(listing.language), HtmlFormatter(nowrap=True)))


def _picture(panel: Panel) -> Markup:
    panel.draw(drawing := Drawing())
    try:
        picture = laid_out(drawing.source())
    except LayoutError as error:
        return Markup('<p class="muted">There is no picture: {}</p>').format(error)
    # Two pictures in one page would have the same ones.
    etree.strip_attributes(picture, "id")
    return Markup(etree.tostring(picture, encoding="unicode"))


def render(subject: facts.Subject) -> str:
    nodes = subject.report.nodes if subject.report else []
    anchors = {node.path: f"p{number}" for number, node in enumerate(nodes)}
    diagnostics = defaultdict(list)
    for diagnostic in subject.report.diagnostics if subject.report else ():
        diagnostics[diagnostic.processor].append(diagnostic)
    script = (_PAGE / "script.js").read_text(encoding="utf-8")
    templates = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"highlighted": _highlighted, "picture": _picture, "plural": plural}
    return templates.get_template("page.html.j2").render(
        subject=subject,
        run=subject.run,
        charts=list(charts(subject.run)) if subject.run else [],
        panels=list(panels(subject, anchors)),
        plan="\n".join(describe(subject.job)) if subject.job else "",
        nodes=nodes,
        anchors=anchors,
        diagnostics=diagnostics,
        stopped=subject.stopped,
        facts=facts,
        listings=listings,
        colour_name=colour_name,
        colours=COLOURS,
        for_deeper_inputs=FOR_DEEPER_INPUTS,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
