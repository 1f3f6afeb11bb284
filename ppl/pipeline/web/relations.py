"""Finds pairs of names in English sentences, and describes each by the words between the two."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import or_
from typing import NamedTuple

lazy from textblob import Word
lazy from textblob.en import parser

from ppl.pipeline import Operation
from ppl.pipeline.web.pages import Sentence

type Pair = tuple[str, str]

_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|['’]s\b|\w+(?:[-&.]\w+|['’](?!s\b)\w+)*|\S")
_CONTRACTED = re.compile(r"n['’]t\b")
_CALENDAR = re.compile(
    r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun|To|Yester)day|(Jan|Febr)uary|March|April|May|June|July"
    r"|August|(Septem|Octo|Novem|Decem)ber"
)

# A sentence is written as one letter a token, so that phrases can be found as regular expressions:
#   N  word of a name    v  verb         p  preposition    !  negation    ,  comma, "which", "that"
#   &  "&"               n  noun         o  "of"           a  adjective   .  what says nothing
#   t  "the"             h  have or do   x  what no phrase goes past
_BY_TAG = {"VB": "v", "NN": "n", "JJ": "a", "IN": "p", "TO": "p", "RP": "p"}
_BY_TAG |= dict.fromkeys(["WD", "WP", ","], ",") | dict.fromkeys(["DT", "RB", "MD", "CD"], ".")
_BY_WORD = {"of": "o", "the": "t", "&": "&", "that": ",", "its": ".", "their": "."}
_BY_WORD |= dict.fromkeys(["not", "never", "no", "cannot"], "!")
_BY_WORD |= dict.fromkeys(["is", "are", "was", "were", "be", "been", "being", "wo", "ca"], ".")
_BY_WORD |= dict.fromkeys(["has", "have", "had", "having", "do", "does", "did"], "h")
_GRAMMAR = {"DT", "PR", "IN", "TO", "CC", "CD", "EX", "MD", "WD", "WP", "WR"}
_NAME = re.compile(r"N+(?:(?:ot?|&)N+)*")
_PHRASE = re.compile(r",*[t.vhnapo!]+")
# An adjective counts in "available from", or where the tagger missed a verb, as in "does not own".
_TELLING = re.compile(r"[vnpo!]|a(?=[po])|(?<=h!)a|h(?![.!a]*v|!a)")


class _Token(NamedTuple):
    word: str
    tag: str


def _tag(words: Sequence[str]) -> Sequence[str]:
    return [tag for _, tag in parser.find_tags(words)]


@lru_cache(2**16)
def _stem(word: str) -> str:
    return str(Word(word).stem())


def _kind(token: _Token, is_first: bool, is_by_capital: bool) -> str:
    word, tag = token
    is_grammar = word == "The" or (word.istitle() and tag[:2] in _GRAMMAR and not is_by_capital)
    if word[0].isupper() and not is_grammar and not _CALENDAR.fullmatch(word):
        # Every sentence starts with a capital, so there it takes more to be a name.
        may_lead = is_by_capital and tag in ("NN", "NNS", "JJ", "VB")
        if not is_first or tag.startswith("NNP") or may_lead or word[1:] != word[1:].lower():
            return "N"
    if not word[0].isalnum() and word not in ",&":
        return "x"
    return _BY_WORD.get(word.lower()) or _BY_TAG.get(tag[:2], "x")


class EntityPairs(Operation):
    """Gives ((name, name), feature) for two names that a short phrase connects.

    The features are the phrase, stemmed and without its modifiers, and each of its verbs and
    nouns. A passive is turned round, so "B is published by A" reads as "A publishes B".
    `tagger` takes a sentence's words, and returns their Penn Treebank tags.
    """

    wheels = ("textblob>=0.20",)
    costly = True

    def __init__(
        self, longest: int = 8, tagger: Callable[[Sequence[str]], Sequence[str]] = _tag
    ) -> None:
        self.longest, self.tagger = longest, tagger

    def __call__(self, sentence: Sentence) -> Iterator[tuple[Pair, str]]:
        words = _TOKEN.findall(_CONTRACTED.sub(" not", sentence.text))
        capitals = [word[0].isupper() for word in words]
        if sum(capitals) < 2:
            return
        tokens = list(map(_Token, words, self.tagger(words)))
        beside = list(map(or_, [*capitals[1:], False], [False, False, *capitals[1:]]))
        kinds = "".join(_kind(token, n == 0, beside[n]) for n, token in enumerate(tokens))
        for left, right in pairwise(_NAME.finditer(kinds)):
            start, stop = left.end(), right.start()
            if stop - start <= self.longest and _PHRASE.fullmatch(kinds, start, stop):
                first, second = (" ".join(words[slice(*name.span())]) for name in (left, right))
                if first != second:
                    yield from _features((first, second), tokens[start:stop], kinds[start:stop])


def _features(pair: Pair, tokens: Sequence[_Token], kinds: str) -> Iterator[tuple[Pair, str]]:
    places = [found.start() for found in _TELLING.finditer(kinds)]
    verbs = [tokens[n].tag for n in places if kinds[n] == "v"]
    if verbs in (["VBN"], ["VBD"]) and tokens[places[-1]].word == "by":
        pair, places = (pair[1], pair[0]), places[:-1]
    stems = {n: "not" if kinds[n] == "!" else _stem(tokens[n].word) for n in places}
    if content := [stem for n, stem in stems.items() if kinds[n] in "vhna"]:
        yield pair, f"X {' '.join(stems.values())} Y"
        # A denial must not fall into the cluster of what it denies.
        yield from ((pair, "not-" * ("!" in kinds) + stem) for stem in content)
