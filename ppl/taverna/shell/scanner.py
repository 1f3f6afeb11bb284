"""Scans the commands of a POSIX or bash script. It is strict only about quotes and brackets."""

import re
from collections.abc import Set
from dataclasses import dataclass

from ppl.taverna.shell.syntax import (
    ASSIGNMENT,
    DECLARATIONS,
    Script,
    ShellSyntaxError,
    Simple,
    Use,
    Word,
)
from ppl.taverna.shell.words import WordScanner

_BLANKS = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_REDIRECTION = re.compile(r"(?:\d*(<<<|<<-|<<|>>|<&|>&|<>|>\||[<>](?!\())|&(>>?))")
_OPERATOR = re.compile(r";;&?|;&|&&|\|\||\|&|[;&|()\n]")
_CASE_ENDS = (";;", ";&", ";;&")
_PARENTHESES = re.compile(r"[ \t]*\([ \t]*\)")
_KEYWORD = re.compile(
    r"(?:if|then|elif|else|fi|while|until|do|done|case|esac|function|\[\[|[!{}])"
    r"(?=[ \t\n;&|()<>]|\Z)"
)
_DO = re.compile(r"do\s")


def scan(text: str, markers: Set[str]) -> Script:
    """Raises ShellSyntaxError."""
    script = Script()
    scanner = _Scanner(text, markers, script)
    try:
        scanner.commands()
    except RecursionError:
        raise ShellSyntaxError("it is nested too deeply") from None
    script.text = scanner.rewritten()
    return script


@dataclass(frozen=True)
class _HereDocument:
    delimiter: str
    # Where the delimiter is written, after the operator.
    start: int
    end: int
    strips_tabs: bool
    body: Word


class _Scanner(WordScanner):
    def __init__(self, text: str, markers: Set[str], script: Script) -> None:
        super().__init__(text, markers, script)
        self.pending: list[_HereDocument] = []

    def commands(self, until: str = "") -> list[Simple]:
        found: list[Simple] = []
        feeder = None
        while True:
            self.take(_BLANKS)
            if self.at == len(self.text):
                if until:
                    raise ShellSyntaxError(f"'{until}' is missing")
                return found
            if self.take_arithmetic("(("):
                self.script.compound = True
            elif keyword := self.take(_KEYWORD):
                self.script.compound = True
                if keyword == "esac" == until:
                    self.at -= len(keyword)
                    return found
                found += self._after_keyword(keyword)
            elif not _REDIRECTION.match(self.text, self.at) and (operator := self._operator()):
                if operator == ")" == until or (operator in _CASE_ENDS and until == "esac"):
                    return found
                if operator == ")":
                    raise ShellSyntaxError("a ')' has no '('")
                if operator == "(":
                    found += self.commands(")")
                elif operator in ("|", "|&") and found:
                    feeder = found[-1]
                    feeder.piped = True
                self.script.compound |= operator not in ("\n", ";")
            else:
                found.append(self._simple(feeder))
                feeder = None

    def _operator(self) -> str:
        operator = self.take(_OPERATOR)
        if operator == "\n":
            pending, self.pending = self.pending, []
            for document in pending:
                self._here_document(document)
        return operator

    def _next_word(self, *, splits: bool = False) -> Word | None:
        self.take(_BLANKS)
        start = self.at
        word = self.word(splits=splits)
        return word if self.at > start else None

    def _after_keyword(self, keyword: str) -> list[Simple]:
        if keyword == "case":
            return self._case()
        if keyword == "[[":
            self.script.commands.append(Simple(words=[Word("[["), *self._words_until("]]")]))
        elif keyword == "function" and (name := self._next_word()):
            self.script.functions.add(name.text)
        return []

    def _words_until(self, end: str, *, splits: bool = False) -> list[Word]:
        """Passes over every operator that is not the end."""
        words: list[Word] = []
        while True:
            if word := self._next_word(splits=splits):
                if word.text == end and self.text.endswith(end, 0, self.at):
                    return words
                words.append(word)
            elif not (operator := self._operator() or self.take(_REDIRECTION)):
                raise ShellSyntaxError(f"'{end}' is missing")
            elif operator == end:
                return words

    def _case(self) -> list[Simple]:
        found: list[Simple] = []
        self._words_until("in")
        while True:
            self.take(_BLANKS)
            if self.text.startswith("\n", self.at):
                self._operator()
            elif (keyword := _KEYWORD.match(self.text, self.at)) and keyword[0] == "esac":
                self.at = keyword.end()
                return found
            else:
                self._words_until(")")
                found += self.commands("esac")

    def _simple(self, feeder: Simple | None) -> Simple:
        command = Simple(feeder=feeder)
        self.script.commands.append(command)
        while True:
            self.take(_BLANKS)
            start = self.at
            if redirection := _REDIRECTION.match(self.text, start):
                self.at = redirection.end()
                operator = redirection[1] or redirection[2]
                command.redirections.append((operator, self._target(operator)))
            elif self._at_assignment(command):
                (command.words or command.assignments).append(self._assignment())
            elif command.name == "for" and self._take_end_of_for(command):
                return command
            elif word := self._next_word(splits=True):
                if not command.words and self.take(_PARENTHESES):
                    self.script.functions.add(word.text)
                    self.script.compound = True
                    return command
                command.words.append(word)
            else:
                return command

    def _take_end_of_for(self, command: Simple) -> bool:
        """`for ((...))` and `for NAME do` need no `;` before the body."""
        return self.take_arithmetic("((") or (len(command.words) == 2 and bool(self.take(_DO)))

    def _at_assignment(self, command: Simple) -> bool:
        if command.words and command.name not in DECLARATIONS:
            return False
        line = self.text[self.at :].partition("\n")[0]
        return bool(ASSIGNMENT.match(line.translate(dict.fromkeys(map(ord, self.markers), "x"))))

    def _assignment(self) -> Word:
        word = self.word(splits=False)
        name = re.split(r"[\[=]", word.text)[0]
        self.script.names += [marker for marker in word.markers if marker in name]
        if word.text.endswith("=") and self.text.startswith("(", self.at):
            for item in self._words_until(")", splits=True):
                word.absorb(item)
                if item.text.startswith("["):
                    self.script.arithmetic.append(self.part(item, item.text.partition("]=")[0]))
        elif (match := ASSIGNMENT.match(word.text)) and match[2]:
            self.script.arithmetic.append(self.part(word, match[2]))
        return word

    def _target(self, operator: str) -> Word:
        self.take(_BLANKS)
        start = self.at
        word = self._next_word()
        if word is None:
            raise ShellSyntaxError(f"nothing follows a '{operator}'")
        if operator not in ("<<", "<<-"):
            return word
        self.script.names += word.markers
        body = Word()
        self.pending.append(_HereDocument(word.text, start, self.at, operator == "<<-", body))
        return body

    def _here_document(self, document: _HereDocument) -> None:
        indent = r"\t*" if document.strips_tabs else ""
        last_line = re.compile(rf"^{indent}{re.escape(document.delimiter)}$|\Z", re.M)
        ending = last_line.search(self.text, self.at)
        assert ending
        start, self.at = self.at, ending.end()
        text = self.text[start : ending.start()]
        body = document.body
        if not re.search(r"""['"\\]""", self.text[document.start : document.end]):
            inner = self.over(text)
            inner.double_quoted(body, closer="")
            self.edit(start, ending.start(), inner.rewritten())
            return
        body.text = text
        body.markers = [character for character in text if character in self.markers]
        if body.markers:
            # A quoted delimiter would keep our variables from expanding, so quote the text instead.
            self.script.uses |= dict.fromkeys(body.markers, Use("double", unsealed=True))
            delimiter = "PPL_END"
            while delimiter in text:
                delimiter += "_"
            escaped = re.sub(r"[\\$`]", r"\\\g<0>", text)
            self.edit(document.start, document.end, delimiter)
            self.edit(start, self.at, escaped + (delimiter if ending[0] else ""))
