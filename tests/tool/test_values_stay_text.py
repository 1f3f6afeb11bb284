"""Hostile values against the real shells.

The oracle is Taverna's own way: paste a harmless token, run the shell, and put the value where the
token came out.
"""

import re
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ppl.runtime.activities.base import ActivityError
from ppl.taverna.diagnostics import WorkflowError
from tests.tool.building import build, call, opened

SHELLS = ["dash", "bash"]
PIECES = [
    *" \t\n\r'\"\\`$;&|*?~#!(){}<>=%-",
    *["$(touch ran)", "`touch ran`", "; touch ran;", "\ntouch ran\n", "x[$(touch ran)]"],
    *["'; touch ran; '", '"; touch ran; "', "\nEOF\ntouch ran\n", "\nPPL_END\ntouch ran\n"],
    *["%%other%%", "%%v%%", "$HOME", "${_ppl1}", "{a,b}", "a", "é", "漢", "😀", "\U000f0000"],
]
EVERYTHING = "".join(PIECES)
values = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)

SHOW = "printf '<%s>' . "
QUOTED = [
    SHOW + '"%%v%%"',
    SHOW + "'%%v%%'",
    SHOW + "a\"b %%v%% c\"'d %%v%% $e'f",
    SHOW + '"it\'s %%v%%" \'say "%%v%%"\' "\\"%%v%%\\""',
    SHOW + '"${none:-%%v%%}" "${none:-"%%v%%"}" "${none:-\'%%v%%\'}"',
    SHOW + '"${none:-\\"%%v%%}"',
    'x="[%%v%%]"; ' + SHOW + '"${x#"[%%v%%"}" "${x%%%v%%]}" "$x%%v%%"',
    "# it's %%v%%\n" + SHOW + 'a#"%%v%%" # "%%v%%\n:',
    'case "%%v%%" in (x) ;; "%%v%%") ' + SHOW + "'%%v%%';; esac",
    'f() { printf "<%s>" "%%v%%" "$1" $#; }; f \'%%v%%\'; printf $#',
    'for x in "%%v%%" b; do ' + SHOW + '"$x"; done',
    'set -eu; IFS=a; if [ -n "x%%v%%" ]; then ' + SHOW + '"%%v%%" $((1 << 2)); fi',
    "cat <<EOF\n'%%v%%' \"%%v%%\" \\$ $((1+1)) # %%v%%\n%%v%%\nEOF\n:",
    "cat <<EOF\n$(" + SHOW + "'%%v%%') ${none:-%%v%%}\nEOF\n:",
    "cat <<'EOF'\n$HOME `a` \\ '%%v%%' \\%%v%% $%%v%%\\\nPPL_END\n%%v%%\nEOF\n:",
    'cat <<-"E F" | cat; cat <<\\G\n\t$a %%v%%\n\tE F\n%%v%% $(\nG\n' + SHOW + '"%%v%%"',
    "sh -c 'printf \"<%s>\" \"$1\"' sh '%%v%%'",
    "x='%%v%%'; eval 'printf \"<%s>\" \"$x\"'",
]
BASH_QUOTED = [
    SHOW + "$'\\t%%v%%\\'\\t%%v%%'",
    'cat <<< "%%v%%"',
    "cat <(" + SHOW + "'%%v%%')",
    '[[ "%%v%%" == "%%v%%" && 1 < 2 ]] && a=("%%v%%" b) && ' + SHOW + '"${a[@]}"',
    "x=q; " + SHOW + '"${x/q/%%v%%}"',
]
BARE = [
    SHOW + "%%v%% .",
    SHOW + "a%%v%%b %%v%%%%v%% %%v%%#c",
    "x=%%v%%; " + SHOW + '"$x"',
    "export x=%%v%%; printenv x",
    SHOW + "${none:-%%v%%.}",
    "case .%%v%% in .%%v%%) echo same;; esac",
    "/usr/bin/printf '<%s>' . %%v%% a%%v%%\"%%v%%\"'b' \\; .",
]


def in_backticks(script):
    return "`" + re.sub(r"[\\`$]", r"\\\g<0>", script) + "\necho .`"


NESTINGS = [
    lambda script: script,
    lambda script: f'printf %s "$( {script}\necho .)"',
    lambda script: f'y={in_backticks(script)}; printf %s "$y"',
    lambda script: f"( {script}\n) | cat",
    lambda script: f"case a in a) {script}\n;; esac",
]


def assert_arrives(scratch, shell, script, value, arrives_as=None, **settings):
    arrives_as = value if arrives_as is None else arrives_as
    token = "TOKEN" if arrives_as else ""
    pasted = script.replace("$x%%v%%", "${x}%%v%%").replace("%%v%%", token)
    expected = subprocess.run([shell, "-c", pasted], capture_output=True, check=True).stdout
    inputs = {"v": {}, "other": {}}
    found = call(scratch, script, value, "OTHER", inputs=inputs, prefix=f"{shell} -c", **settings)
    assert found == expected.decode().replace("TOKEN", arrives_as)
    assert not list(scratch.glob("*/ran"))


@pytest.mark.parametrize(
    ("shell", "script"),
    [(shell, script) for shell in SHELLS for script in QUOTED]
    + [("bash", script) for script in BASH_QUOTED],
)
def test_every_quoted_context_in_every_nesting(tmp_path, shell, script):
    for nest in NESTINGS:
        assert_arrives(tmp_path, shell, nest(script), EVERYTHING)


@pytest.mark.parametrize("shell", [*SHELLS, "/bin/sh"])
@pytest.mark.parametrize("script", BARE)
def test_every_bare_context_in_every_nesting(tmp_path, shell, script):
    for nest in NESTINGS:
        assert_arrives(tmp_path, shell, nest(script), re.sub(r"[ \t\n]", "", EVERYTHING))
        assert_arrives(tmp_path, shell, nest(script), EVERYTHING, marks={"v": "word"})


nested = st.lists(st.sampled_from(NESTINGS), max_size=3)


@settings(max_examples=300)
@given(st.sampled_from(SHELLS), st.sampled_from(QUOTED), nested, values.filter(bool))
def test_quoted_values_arrive_intact(tmp_path_factory, shell, script, nestings, value):
    for nest in nestings:
        script = nest(script)
    assert_arrives(tmp_path_factory.mktemp("run"), shell, script, value)


@settings(max_examples=300)
@given(st.sampled_from(SHELLS), st.sampled_from(BARE[:1] + BARE[2:-1]), nested, values)
def test_a_bare_value_is_one_word_or_none_or_fails(
    tmp_path_factory, shell, script, nestings, value
):
    scratch = tmp_path_factory.mktemp("run")
    for nest in nestings:
        script = nest(script)
    word = value.rstrip("\n")
    if re.search(r"[ \t\n]", word):
        with pytest.raises(
            ActivityError, match=r'ports = \{ v = "word" \}, or "words", or "shell"'
        ):
            call(scratch, script, value, prefix=f"{shell} -c")
    else:
        assert_arrives(scratch, shell, script, value, word)


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(["%%v%%", '"%%v%%"', "'%%v%%'", "a", "'b c'", "\\ ", " "])),
    st.sampled_from(["word", "words"]),
    values,
)
def test_starting_a_program_directly_equals_the_shell(tmp_path_factory, parts, mark, value):
    scratch = tmp_path_factory.mktemp("run")
    direct, _ = build("/usr/bin/printf '<%s>' . " + "".join(parts), marks={"v": mark})
    assert direct.command.words
    through_shell = replace(direct, command=replace(direct.command, words=()))
    assert opened(direct, scratch)(value) == opened(through_shell, scratch)(value)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    ("script", "value", "mark", "expected"),
    [
        (SHOW + "a%%v%%b", " * $(x)\t'y \n", "words", "<.><a><*><$(x)><'y><b>"),
        ("x=%%v%%; " + SHOW + '"$x"', "a touch ran", "words", "<.><a touch ran>"),
        (SHOW + '"%%v%%"', "a b\n", "words", "<.><a b\n>"),
        (SHOW + "%%v%%", "'a b' $((1+1))", "shell", "<.><a b><2>"),
        ("cat <<'E'\n%%v%%\nE", "$HOME", "shell", "$HOME\n"),
        (SHOW + '%%v%% b"', '"a', "shell", "<.><a b>"),
        (SHOW + '\\%%v%% "\\%%v%%"', "$a", None, "<.><$a><\\$a>"),
        (SHOW + '"`printf %s "\\%%v%%" \\"%%v%%\\"`"', "$a *", None, "<.><\\$a *$a *>"),
        ("echo kept >a; echo lost >%%v%% a; cat a", "", None, "kept\n"),
        ("echo $((%%v%% * 2))", "21\n", "word", "42\n"),
        ("name=found; echo ${%%v%%} $%%v%%", "name", "word", "found found\n"),
        ('x="echo %%v%%"; eval "$x"', "a b", "words", "a b\n"),
        ("echo $0 $# ${1-none} %%v%% | sed s/.ash/sh/", "a", None, "sh 0 none a\n"),
    ],
)
def test_marks_and_corners(tmp_path, shell, script, value, mark, expected):
    marks = {"v": mark} if mark else {}
    assert call(tmp_path, script, value, prefix=f"{shell} -c", marks=marks) == expected


INNER_SCRIPTS = [
    "eval \"printf '<%s>' %%v%%\"",
    "eval printf \\'\\<%s\\>\\' %%v%%",
    'sh -c \'printf "<%s>" "%%v%%"\'',
    "bash -eo pipefail -c \"printf '<%s>' '%%v%%'\"",
    'sh -c "eval \'printf \\"<%s>\\" %%v%%\'"',
    "echo a | xargs sh -c 'printf \"<%s>\" %%v%%'",
    "find . -maxdepth 0 -exec sh -c 'printf \"<%s>\" %%v%%' \\;",
    "timeout 9 /bin/sh -c 'printf \"<%s>\" %%v%%'",
    "sh <<EOF\nprintf '<%s>' %%v%%\nEOF",
    "bash -s <<'EOF'\nprintf '<%s>' '%%v%%'\nEOF",
]


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("script", INNER_SCRIPTS)
def test_an_inner_script_is_blocked_and_once_marked_gets_the_value_intact(tmp_path, shell, script):
    with pytest.raises(WorkflowError, match="would be evaluated as code"):
        build(script, prefix=f"{shell} -c")
    assert_arrives(tmp_path, shell, script, EVERYTHING, marks={"v": "word"})


EVALUATED = [
    "echo $((%%v%% + 1))",
    'echo "$(( 1 + (%%v%%) ))"',
    "echo $[%%v%%]",
    "(( x = %%v%% ))",
    "for ((i = 0; i < %%v%%; i++)); do :; done",
    'let "x = %%v%%"',
    '[[ "%%v%%" -eq 1 ]]',
    '[ -v "%%v%%" ]',
    "x=abc; echo ${x:%%v%%}",
    "echo ${x[%%v%%]}",
    "x[%%v%%]=1",
    "x=([%%v%%]=1)",
    "echo ${%%v%%}",
    "echo $%%v%%",
    "%%v%%=1",
    "x='%%v%%'; echo ${!x}",
    "declare -i x; x='%%v%%'",
    'declare -a x="%%v%%"',
    'declare "%%v%%"',
    'read "%%v%%"',
    'unset "%%v%%"',
    'printf -v "%%v%%" a',
    'printf "%%v%%" a b',
    "n='%%v%%'; m=$n; echo $((m + 1))",
    "x='%%v%%'; eval \"echo $x\"",
    "export x='%%v%%'; sh -c 'eval $x'",
    "sh -c 'eval $1' sh '%%v%%'",
    "f() { eval \"$1\"; }; f '%%v%%'",
    "for x in '%%v%%'; do eval $x; done",
    "echo '%%v%%' | { read x; eval $x; }; read y <<< '%%v%%'; eval $y",
    'eval "$(echo "%%v%%")"',
    'sh -c "cd $HOME; echo %%v%%"',
    '"$SHELL" -c "echo %%v%%"',
    "env -i sh -c 'echo %%v%%'",
    "echo 'echo %%v%%' | sh",
    "cat <<EOF | bash\necho %%v%%\nEOF",
    "cat >job.sh <<EOF\necho %%v%%\nEOF\nsh job.sh",
    "f=job; echo 'echo %%v%%' >$f; chmod +x $f; ./$f",
    "echo 'echo %%v%%' | tee job; . ./job",
    "source <(echo '%%v%%')",
    "trap 'echo %%v%%' EXIT",
    'echo a >&"%%v%%"',
    "echo '%%v%%' | xargs -I{} sh -c 'echo {}'",
    "env x='%%v%%' sh -c \"cd $HOME; eval \\$x\"",
    'for x do eval "$x %%v%%"; done',
    "PS4='%%v%%'; set -x; :",
    "flock lock -c 'echo %%v%%'",
    "su -c 'echo %%v%%'",
    "ssh host cat '%%v%%'",
    "cat <<%%v%%\na",
]


@pytest.mark.parametrize("script", EVALUATED)
def test_an_evaluated_tag_is_blocked_and_once_marked_takes_only_harmless_values(tmp_path, script):
    with pytest.raises(WorkflowError, match=r'ports = { v = "word" }') as refusal:
        build(script, prefix="bash -c")
    assert refusal.value.diagnostic.code == "tool-evaluated-tag"
    for mark in ("word", "words"):
        with pytest.raises(ActivityError, match="would be read as code"):
            call(tmp_path, script, "x[$(>ran)]", prefix="bash -c", marks={"v": mark})
    build(script, prefix="bash -c", marks={"v": "shell"})
    build(script, prefix="bash -c", constants={"v": "1"})


@pytest.mark.parametrize(
    "script",
    [
        "# eval %%v%%",
        "echo eval sh -c %%v%%",
        "echo $(( $(wc -l < %%v%%) + 1 ))",
        'x="%%v%%"; echo $(( ${#x} + 1 ))',
        "[ %%v%% -eq 1 ]",
        'eval "$(ssh-agent)"; cat %%v%%',
        "`convert %%v%% out`",
        "sh script.sh %%v%%",
        "echo %%v%% | sh script.sh",
        "((cd %%v%%; ls) )",
        "export DIR=%%v%%; for f in $DIR/*; do i=$((i + 1)); done",
        "%%v%%/bin/tool",
    ],
)
def test_a_tag_that_only_stands_near_an_evaluation_is_not_blocked(script):
    activity, _ = build(script)
    assert [port.name for port in activity.inputs] == ["v"]


@pytest.mark.parametrize(
    "script",
    ["awk 'BEGIN { print \"%%v%%\" }'", "echo a | sed 's|a|%%v%%|'", "perl -le 'print \"%%v%%\"'"],
)
def test_code_in_another_language_takes_only_plain_values(tmp_path, script):
    assert build(script)[1] == ["tool-tag-in-code"]
    assert call(tmp_path, script, "two words") == "two words\n"
    with pytest.raises(ActivityError, match="would be read as code"):
        call(tmp_path, script, '"; system("touch ran"); "')
    assert call(tmp_path, script, "(a)", marks={"v": "word"}) == "(a)\n"


def test_constants_are_pasted_and_decide_how_later_tags_are_quoted(tmp_path):
    inputs = {"c": {}, "v": {}}
    settings = {"inputs": inputs, "constants": {"c": "$((1+1)) a 'b"}}
    assert call(tmp_path, SHOW + "%%c%% %%v%%'", "", "$x y", **settings) == "<.><2><a><b $x y>"


def test_a_constant_stays_inside_a_comment(tmp_path):
    constant = "a\necho b"
    assert call(tmp_path, "# %%v%%\necho %%v%%", constant, constants={"v": constant}) == "a\nb\n"


def test_a_value_that_no_command_can_take_fails_with_the_cause(tmp_path):
    with pytest.raises(ActivityError, match="NUL"):
        call(tmp_path, "echo %%v%%", "a\0b")
    with pytest.raises(ActivityError, match="longer than the system allows"):
        call(tmp_path, "cat %%v%%", "a" * 3_000_000)


def test_a_command_that_cannot_be_scanned_takes_no_data():
    for script in ("echo '%%v%%", "echo $(%%v%%", "echo `%%v%%", "$(" * 2000 + "%%v%%"):
        with pytest.raises(WorkflowError, match="not valid shell syntax"):
            build(script)
    with pytest.raises(WorkflowError, match="NUL"):
        build("echo \0")
    assert build("echo 'a")[1] == ["tool-syntax"]


FRAGMENTS = [
    *" \n'\"`\\$(){}[];|&<>#=-a",
    *["%%v%%", "$(", "${", "$((", "<<", "<<'a'", "case ", " in ", "esac", "[[ ", "for ", "eval "],
    *["sh -c ", "function ", "export ", "nice ", "awk "],
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_text_gets_a_verdict_and_no_value_enters_the_script(script):
    try:
        activity, _ = build(script)
    except WorkflowError as refusal:
        assert refusal.diagnostic.code in ("tool-syntax", "tool-evaluated-tag")
    else:
        assert "VALUE" not in activity.command.through_shell({"v": "VALUE"})[2]
