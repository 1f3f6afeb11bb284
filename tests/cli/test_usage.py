import re
import shlex
import subprocess
import sys
import tomllib

import pytest

import ppl
from ppl.cli import _parser
from ppl.runtime import extras
from tests.shared import ROOT, SAMPLES
from tests.support import command

DEMONSTRATION = str(SAMPLES / "demonstration.t2flow")


def test_every_command_has_examples_that_parse():
    parser = _parser()
    for each in [parser, *parser.get_default("commands")]:
        examples = re.findall(r"^  ppl ([^>\n]+)", each.format_help(), re.M)
        assert examples, each.prog
        for example in examples:
            assert parser.parse_args(shlex.split(example)).execute


def test_version_and_no_command():
    assert command("--version").stdout == f"ppl {ppl.__version__}\n"
    done = command()
    assert (done.returncode, "examples:" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        (["chekc", DEMONSTRATION], "'check'"),
        (["check", DEMONSTRATION, "--stirct"], "--strict"),
        (["check", DEMONSTRATION, "--format=sarfi"], "'sarif'"),
        (["check", DEMONSTRATION, "--ignore", "rest-servce"], "'rest-service'"),
        (["run", "--input-line", "Input=x", DEMONSTRATION], "--input-lines"),
        (["run", DEMONSTRATION, "-i", "input=x"], "'Input'"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(words, meant):
    done = command(*words)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"Did you mean {meant}?" in done.stderr


def test_bash_completes_commands_options_choices_and_files():
    script = command("completion", "bash").stdout

    def completions(*words):
        ask = f"""
            COMP_WORDS=(ppl {shlex.join(words)}); COMP_CWORD={len(words)}
            $(complete -p ppl | sed 's/.*-F //; s/ .*//'); echo "${{COMPREPLY[@]}}"
        """
        done = subprocess.run(
            ["bash"], input=script + ask, capture_output=True, text=True, cwd=SAMPLES
        )
        return done.stdout.split()

    assert completions("tra") == ["translate"]
    assert completions("check", "--str") == ["--strict"]
    assert completions("explain", "--format", "ht") == ["html"]
    assert completions("run", "demonstration.t") == ["demonstration.t2flow"]


def test_the_extras_are_those_that_the_project_declares():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {
        extra: {re.match(r"[\w-]+", wheel)[0].replace("jpype1", "jpype") for wheel in wheels}
        for extra, wheels in project["optional-dependencies"].items()
        if extra not in ("all", "dev", "benchmark")
    }
    assert {extra: set(modules) for extra, modules in extras.EXTRAS.items()} == declared


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ("spark", [DEMONSTRATION, "-i", "Input=x", "--engine", "spark"]),
        ("mapreduce", [DEMONSTRATION, "-i", "Input=x", "--engine", "mapreduce"]),
        ("jvm", [DEMONSTRATION, "-i", "Input=x", "--force-jvm"]),
        ("plot", [DEMONSTRATION, "-i", "Input=x", "--plot", "plot.png"]),
        ("bio", [SAMPLES / "base_quality.py", "-i", f"data={SAMPLES / 'reads'}"]),
    ],
)
def test_a_missing_extra_names_the_command_that_installs_it(tmp_path, extra, words):
    hidden = f"import sys; sys.modules |= dict.fromkeys({extras.EXTRAS[extra]})"
    program = [sys.executable, "-c", f"{hidden}; import ppl.cli; ppl.cli.main()", "run", *words]
    done = subprocess.run(program, capture_output=True, text=True, cwd=tmp_path, env={"PATH": ""})
    assert done.returncode == 2, done.stderr
    assert extras.install_command(extra) in done.stderr
    assert f"'ppl-translator[{extra}]'" in done.stderr
