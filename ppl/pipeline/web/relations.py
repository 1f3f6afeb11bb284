"""Finds pairs of names in English sentences, and describes each by the words between the two."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ppl.pipeline import Operation
from ppl.pipeline.web.pages import Sentence

Pair: TypeAlias = tuple[str, str]

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|['’]s\b|\w+(?:[-&.]\w+|['’](?!s\b)\w+)*|\S")
# One letter a token: a Name's word, "of" and the like, "the", a Verb, a common noun, a preposition,
# a word that a pattern does without, a comma or a relative pronoun, and x for what ends a pattern.
_NAME = re.compile(r"N+(?:(?:ot?|&)N+)*")
_PATTERN = re.compile(r",*[t.]*(?:[Vnpo][t.]*)+")
_KINDS = {"VB": "V", "NN": "n", "IN": "p", "TO": "p", "RP": "p", "WD": ",", "WP": ",", ",": ","}
_KINDS |= dict.fromkeys(["DT", "JJ", "RB", "MD", "CD", "PR", "PD"], ".")
_WORDS = {"of": "o", "the": "t", "&": "&", "not": "n", "never": "n", "no": "n", "that": ","}
_WORDS |= dict.fromkeys(["is", "are", "was", "were", "be", "been", "being"], ".")
_HAVE = "has", "have", "had", "having"
_CALENDAR = re.compile(
    r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|(Jan|Febr)uary|March|April|May|June|July|August"
    r"|(Septem|Octo|Novem|Decem)ber|I"
)


class _Token(NamedTuple):
    word: str
    tag: str


def _tag(words: Sequence[str]) -> Sequence[str]:
    from textblob.en import parser

    return [tag for _, tag in parser.find_tags(words)]


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.snowball import EnglishStemmer

    return lru_cache(2**16)(EnglishStemmer().stem)


def _kind(token: _Token, is_first: bool, precedes_capital: bool) -> str:
    word, tag = token
    if word[0].isupper() and not _CALENDAR.fullmatch(word):
        # Every sentence starts with a capital, so there it takes more to be a name.
        may_lead = tag.startswith(("NN", "JJ")) and precedes_capital
        if not is_first or tag.startswith("NNP") or may_lead or (word[1:] != word[1:].lower()):
            return "N"
    if not word[0].isalnum() and word not in ",&":
        return "x"
    return _WORDS.get(word.lower()) or _KINDS.get(tag[:2], "x")


class EntityPairs(Operation):
    """Gives ((name, name), feature) for two names that a short phrase connects.

    The features are the phrase, stemmed and without its modifiers, and each of its verbs and
    nouns. A passive is turned round, so "B is published by A" reads as "A publishes B".
    `tagger` takes a sentence's words, and returns their Penn Treebank tags.
    """

    wheels = ("textblob>=0.19",)
    costly = True

    def __init__(
        self, longest: int = 8, tagger: Callable[[Sequence[str]], Sequence[str]] = _tag
    ) -> None:
        self.longest, self.tagger = longest, tagger

    def __call__(self, sentence: Sentence) -> Iterator[tuple[Pair, str]]:
        words = _TOKEN.findall(sentence.text)
        capitals = [word[0].isupper() for word in words]
        if sum(capitals) < 2:
            return
        tokens = list(map(_Token, words, self.tagger(words)))
        following = [*capitals[1:], False]
        kinds = "".join(_kind(token, n == 0, following[n]) for n, token in enumerate(tokens))
        for left, right in pairwise(_NAME.finditer(kinds)):
            start, stop = left.end(), right.start()
            if stop - start <= self.longest and _PATTERN.fullmatch(kinds, start, stop):
                first, second = (" ".join(words[slice(*name.span())]) for name in (left, right))
                if first != second:
                    yield from _features((first, second), tokens[start:stop], kinds[start:stop])


def _features(pair: Pair, tokens: Sequence[_Token], kinds: str) -> Iterator[tuple[Pair, str]]:
    phrase = [
        (token.word.lower(), token.tag, kind)
        for n, (token, kind) in enumerate(zip(tokens, kinds, strict=True))
        if kind in "Vnpo" and not (token.word in _HAVE and "V" in kinds[n + 1 :])
    ]
    words = [word for word, _, _ in phrase]
    if words[-1] == "by" and any(tag in ("VBN", "VBD") for _, tag, _ in phrase[-3:-1]):
        pair, phrase = (pair[1], pair[0]), phrase[:-1]
    stem = _stemmer()
    if content := [stem(word) for word, _, kind in phrase if kind in "Vn"]:
        yield pair, f"X {' '.join(stem(word) for word, _, _ in phrase)} Y"
        yield from ((pair, word) for word in content)
