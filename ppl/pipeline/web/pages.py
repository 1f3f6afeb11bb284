"""From a web archive's records to sentences."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

lazy from py3langid.langid import MODEL_FILE, LanguageIdentifier
lazy from resiliparse.extract.html2text import extract_plain_text
lazy from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5
lazy from sentencex import segment

from ppl.pipeline import Operation, PipelineError, count
from ppl.runtime.errors import RunError, suggestion
from ppl.runtime.formats.warc.records import WarcRecord

_HTML = "text/html", "application/xhtml+xml"
# The identifier walks its text in Python, and is no surer after this much.
_LANGUAGE_SAMPLE = 1500


@dataclass(frozen=True)
class Page:
    id: str | None
    url: str | None
    text: str


@dataclass(frozen=True)
class Sentence:
    """The ID and the URL are its page's."""

    id: str | None
    url: str | None
    text: str


def _decoded(record: WarcRecord) -> str:
    # In a browser's order: a byte order mark, the HTTP header, the page's own word, a guess.
    body = record.body
    if body.startswith(codecs.BOM_UTF8):
        return bytes_to_str(body, "utf-8")
    stated = record.charset and map_encoding_to_html5(record.charset, fallback_utf8=False)
    return bytes_to_str(body, stated or detect_encoding(body, from_html_meta=True) or "utf-8")


class MainText(Operation):
    """Boilerplate removal: the main text of each page that was fetched, a paragraph to a line."""

    wheels = ("resiliparse>=2.1",)
    costly = True

    def __call__(self, record: WarcRecord) -> Iterator[Page]:
        kind = record.content_type
        if record.status not in (None, 200, 203, 206) or kind not in (*_HTML, "text/plain"):
            count("records_that_are_no_page")
            return
        text = _decoded(record)
        if kind in _HTML:
            text = extract_plain_text(text, main_content=True, list_bullets=False, alt_texts=False)
        lines = (" ".join(line.split()) for line in text.splitlines())
        if text := "\n".join(filter(None, lines)):
            yield Page(record.id, record.url, text)
        else:
            count("pages_without_main_text")


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE)


class Language(Operation):
    """A filter for pages or sentences in one of these languages, named by ISO 639 codes."""

    wheels = ("py3langid>=0.4",)
    costly = True

    def __init__(self, code: str = "en", *others: str) -> None:
        self.codes = code, *others
        for code in (code for code in self.codes if not re.fullmatch("[a-z]{2,3}", code)):
            raise PipelineError(f'a language is named by a code such as "en", not by {code!r}')

    def setup(self) -> None:
        known = _identifier().labels
        for code in (code for code in self.codes if code not in known):
            raise RunError(f"there is no language '{code}'. {suggestion(code, known)}")

    def __call__(self, page: Page | Sentence) -> bool:
        start = max(len(page.text) - _LANGUAGE_SAMPLE, 0) // 2
        return _identifier().classify(page.text[start : start + _LANGUAGE_SAMPLE])[0] in self.codes


class Sentences(Operation):
    """None runs past the end of a line, so a heading is a sentence of its own."""

    wheels = ("sentencex>=1.0",)

    def __init__(self, language: str = "en") -> None:
        self.language = language

    def __call__(self, page: Page) -> Iterator[Sentence]:
        for line in page.text.splitlines():
            for text in filter(None, map(str.strip, segment(self.language, line))):
                yield Sentence(page.id, page.url, text)
