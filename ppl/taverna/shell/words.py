"""Scans the shell's words: quotes and expansions, and the markers inside them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Set
from typing import Self

from ppl.runtime.activities.command import Quoting
from ppl.taverna.shell.syntax import EXPANSION, Script, ShellSyntaxError, Simple, Use, Word

_WORD_ENDS = " \t\n;&|()<>"
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_PARAMETER = re.compile(r"[A-Za-z0-9_]+|[@*#?$!-]")
_PARAMETER_PREFIX = re.compile(r"[#!](?!\})")
_OFFSET = re.compile(r":(?![-=?+])")
_DEFAULT = re.compile(r":?[-=?+]")
_ANSI_BODY = re.compile(r"(?:[^'\\]|\\.)*(?=')", re.S)
_BACKTICK_BODY = re.compile(r"(?:[^`\\]|\\.)*(?=`)", re.S)
_PROCESS_SUBSTITUTION = re.compile(r"[<>]\(")


class WordScanner(ABC):
    def __init__(self, text: str, markers: Set[str], script: Script) -> None:
        self.text = text
        self.markers = markers
        self.script = script
        self.at = 0
        self._edits: list[tuple[int, int, str]] = []

    @abstractmethod
    def commands(self, until: str = "") -> list[Simple]:
        """Scan past `until`, or to the end. Returns the commands that are not in a substitution."""

    def over(self, text: str) -> Self:
        return type(self)(text, self.markers, self.script)

    def take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.at)
        if not match:
            return ""
        self.at = match.end()
        return match[0]

    def edit(self, start: int, end: int, replacement: str) -> None:
        self._edits.append((start, end, replacement))

    def rewritten(self) -> str:
        text = self.text
        for start, end, replacement in sorted(self._edits, reverse=True):
            text = text[:start] + replacement + text[end:]
        return text

    def part(self, word: Word, text: str) -> Word:
        """The word that some of another's text makes up."""
        part = Word(text, [marker for marker in word.markers if marker in text])
        if EXPANSION in text:
            part.variables, part.substitutions = word.variables, word.substitutions
        return part

    def word(self, *, splits: bool) -> Word:
        word = Word()
        if self.take(_PROCESS_SUBSTITUTION):
            self._substitute(word, self.commands(")"))
        while self._peek() and self._peek() not in _WORD_ENDS:
            self._unquoted(word, splits=splits)
        return word

    def double_quoted(self, word: Word, closer: str = '"') -> None:
        """Without a closer it is the body of a here-document."""
        while self._peek() != closer:
            self._quoted(word, closer)
        self.at += len(closer)

    def take_arithmetic(self, opener: str) -> bool:
        """`((` may also open two subshells. Then its parentheses do not close together."""
        if not self.text.startswith(opener, self.at):
            return False
        depth = 0
        for bracket in re.finditer(r"[()]", self.text[self.at + len(opener) :]):
            depth += 1 if bracket[0] == "(" else -1
            if depth < 0:
                if not bracket.string.startswith(")", bracket.end()):
                    return False
                break
        self.at += len(opener)
        self._arithmetic("(", ")")
        self.at += self._peek() == ")"
        return True

    def _peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def _next(self, missing: str) -> str:
        if not (character := self._peek()):
            raise ShellSyntaxError(f"a closing {missing} is missing")
        self.at += 1
        return character

    def _add(self, word: Word, character: str, quoting: Quoting, splits: bool = False) -> None:
        word.text += character
        if character in self.markers:
            word.markers.append(character)
            self.script.uses[character] = Use(quoting, splits)

    def _unquoted(self, word: Word, *, splits: bool) -> None:
        character = self._next("}")
        length = len(word.text)
        if character == "'":
            while (quoted := self._next("'")) != "'":
                self._add(word, quoted, "single")
        elif character == '"':
            self.double_quoted(word)
        elif character == "`":
            self._backticks(word, in_quotes=False)
        elif character == "$" and self._peek() == "'":
            self._ansi_quoted(word)
        elif character == "$":
            self._dollar(word, in_quotes=False)
        elif character == "\\" and self._peek() in self.markers:
            self.edit(self.at - 1, self.at, "")
        elif character == "\\" and self._peek():
            word.text += self._next("").strip("\n")
        else:
            self._add(word, character, "bare", splits)
        # Empty quotes make a word, of which the text shows nothing.
        if character in "*?[~{$" or (character in "'\"" and len(word.text) == length):
            word.exact = False

    def _quoted(self, word: Word, closer: str) -> None:
        character = self._next(closer)
        escapable = "$`\\\n" + (closer and f'"{closer}')
        if character == "`":
            self._backticks(word, in_quotes=closer == '"')
        elif character == "$":
            self._dollar(word, in_quotes=True)
        elif character == "\\" and self._peek() and self._peek() in escapable:
            word.text += self._next("").strip("\n")
        else:
            if character == "\\" and self._peek() in self.markers:
                self.edit(self.at, self.at, "\\")
            self._add(word, character, "double")

    def _ansi_quoted(self, word: Word) -> None:
        self.at += 1
        start = self.at
        body = self.take(_ANSI_BODY)
        self._expect("'")
        word.text += EXPANSION
        for offset, character in enumerate(body):
            if character in self.markers:
                self._add(word, character, "single")
                before = body[:offset]
                if (len(before) - len(before.rstrip("\\"))) % 2:
                    self.edit(start + offset, start + offset, "\\")
                # A variable leaves plain single quotes open behind it.
                if "\\" in body[offset:]:
                    self.edit(start + offset + 1, start + offset + 1, "'$'")

    def _dollar(self, word: Word, *, in_quotes: bool) -> None:
        if self.take_arithmetic("(("):
            pass
        elif variable := self.take(_VARIABLE):
            word.variables.append(variable)
        elif self._peek() in self.markers:
            self._name(word)
        elif self._peek() == "(":
            self.at += 1
            self._substitute(word, self.commands(")"))
            return
        elif self._peek() == "{":
            self.at += 1
            self._parameter(word, in_quotes=in_quotes)
        elif self._peek() == "[":
            self.at += 1
            self._arithmetic("[", "]")
        else:
            word.text += "$"
            return
        word.text += EXPANSION
        word.exact = False

    def _name(self, word: Word) -> None:
        while self._peek() in self.markers:
            self.script.names.append(self._peek())
            self._add(Word(), self._next(""), "double")
            word.variables.append(self.take(_PARAMETER))

    def _parameter(self, word: Word, *, in_quotes: bool) -> None:
        inner = Word()
        prefix = self.take(_PARAMETER_PREFIX)
        inner.variables.append(self.take(_PARAMETER))
        self._name(inner)
        if prefix == "!":
            # The variable holds a name, whose subscript bash would evaluate.
            self.script.arithmetic.append(Word(variables=inner.variables[:]))
        if self._peek() == "[":
            self.at += 1
            self._arithmetic("[", "]")
        if self.take(_OFFSET):
            self._arithmetic("{", "}")
        else:
            # In double quotes, a default goes on being quoted, but a pattern starts afresh.
            quoted = bool(self.take(_DEFAULT)) and in_quotes
            while self._peek() != "}":
                if quoted and self._peek() != '"':
                    self._quoted(inner, "}")
                else:
                    self._unquoted(inner, splits=False)
            self.at += 1
            if in_quotes:
                for marker in inner.markers:
                    if self.script.uses[marker].quoting == "bare":
                        self.script.uses[marker] = Use("pattern")
        if prefix != "#":
            word.absorb(inner)

    def _arithmetic(self, opener: str, closer: str) -> None:
        expression = Word()
        depth = 0
        while depth or self._peek() != closer:
            depth += (self._peek() == opener) - (self._peek() == closer)
            self._quoted(expression, closer)
        self.at += 1
        self.script.arithmetic.append(expression)

    def _backticks(self, word: Word, *, in_quotes: bool) -> None:
        start = self.at
        body = self.take(_BACKTICK_BODY)
        self._expect("`")
        inner = self.over(re.sub(r'\\([\\$`"])' if in_quotes else r"\\([\\$`])", r"\1", body))
        self._substitute(word, inner.commands())
        if inner.rewritten() != inner.text:
            self.edit(start, self.at - 1, re.sub(r"[\\`]", r"\\\g<0>", inner.rewritten()))

    def _expect(self, closer: str) -> None:
        if self._next(closer) != closer:
            raise ShellSyntaxError(f"a closing {closer} is missing")

    def _substitute(self, word: Word, commands: list[Simple]) -> None:
        word.substitutions += [command for command in commands if not command.piped]
        word.text += EXPANSION
        word.exact = False
