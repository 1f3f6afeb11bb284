"""Warnings about commands that run, but are likely to mislead or to go wrong at scale."""

import re
from collections.abc import Iterator, Mapping

from ppl.taverna.services.base import Site
from ppl.taverna.shell.evaluation import Analysis
from ppl.taverna.shell.syntax import EXPANSION, Simple

_TAG = re.compile(r"%%[A-Za-z_]\w*%%")
_SUBMITTERS = re.compile(r"(hadoop|yarn) jar|(spark-submit|qsub|bsub|sbatch)( .*)?", re.S)

# A code, a reason and advice.
type _Warning = tuple[str, str, str]


def warn(analysis: Analysis, data: Mapping[str, str], site: Site) -> None:
    """`data` maps to its tag each marker that takes data and that the user has not marked."""
    warnings = [
        *_code_in_other_languages(analysis, data),
        *_hidden_failures(analysis),
        *(found for command in analysis.commands for found in _of_command(command, data)),
    ]
    for warning in dict.fromkeys(warnings):
        site.warn(*warning)


def _code_in_other_languages(analysis: Analysis, data: Mapping[str, str]) -> Iterator[_Warning]:
    for marker, tag in data.items():
        for reading in analysis.readings[marker]:
            yield (
                "tool-tag-in-code",
                f"%%{tag}%% is part of the code that {reading.reader} runs, so a call fails "
                "unless the value is a plain path or plain words.",
                'Pass it as an argument, or mark the port "word" in an overrides file.',
            )


def _hidden_failures(analysis: Analysis) -> Iterator[_Warning]:
    if re.search("pipefail|PIPESTATUS", analysis.script.text):
        return
    for command in analysis.script.commands:
        feeder = command.feeder
        if command.name == "tee" and feeder and feeder.name not in ("", "echo", "printf"):
            name = feeder.name if feeder.words[0].literal else "a program"
            yield (
                "tool-hidden-failure",
                f"The exit code of {name} is lost in the pipe to tee, so the call succeeds even "
                "if it fails or is not installed.",
                "Check the results, or give the processor another command in an overrides file.",
            )


def _of_command(command: Simple, data: Mapping[str, str]) -> Iterator[_Warning]:
    program = command.words[0]
    if program.text in data:
        yield (
            "tool-program-from-data",
            f"The value of %%{data[program.text]}%% names the program to run.",
            'If that is intended, mark the port "word" in an overrides file.',
        )
    if program.text == EXPANSION and len(command.words) == 1 and program.substitutions:
        inner = program.substitutions[-1]
        name = inner.name if inner.words and inner.words[0].literal else "a program"
        yield (
            "tool-output-run",
            f"What {name} prints is run as a command, and that may repeat its arguments.",
            "Unless that is intended, remove the backticks or the $( ) around it.",
        )
    if _SUBMITTERS.fullmatch(" ".join([command.name, *(w.text for w in command.words[1:2])])):
        yield (
            "tool-cluster-job",
            f"The command starts a cluster job of its own, with {command.name}.",
            "Run this workflow with the local engine, on a machine that can submit that job.",
        )
    for word in [*command.words, *(target for _, target in command.redirections)]:
        for tag in _TAG.findall(word.text):
            yield (
                "tool-unreplaced-tag",
                f"{tag} names no input, so it stays in the command as it is.",
                "Check its spelling against the ports.",
            )
        if f"/{EXPANSION}" in word.text:
            calls = [inner for inner in word.substitutions if inner.name == "basename"]
            for marker in (m for call in calls for part in call.words for m in part.markers):
                if marker in data:
                    yield (
                        "tool-name-collision",
                        f"A path is made from the base name of %%{data[marker]}%%, so files of "
                        "one name in different folders share it.",
                        "Make sure that the base names are distinct.",
                    )
    for target in command.redirected(">>"):
        if target.text.startswith(("/", "~", *data)) and not target.text.startswith("/dev/"):
            yield (
                "tool-shared-log",
                "The command appends to a file outside its folder. Calls that share the file write "
                "in no fixed order, and a retried or resumed call writes again.",
                "Take results from the workflow's outputs, not from that file.",
            )
