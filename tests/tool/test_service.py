"""What `ppl check` and `ppl doctor` learn about a tool."""

from collections import Counter

import pytest
from lxml import etree

from ppl.runtime.activities.base import Port
from ppl.taverna.diagnostics import WorkflowError
from ppl.taverna.services import tool
from ppl.taverna.services.base import Site
from tests.shared import CORPUS, needs_shared
from tests.tool.building import build, opened


def refusal(service, **settings):
    with pytest.raises(WorkflowError) as error:
        service.build(Site("P", (), (), **settings))
    return error.value.diagnostic.code, error.value.diagnostic.verdict


def bean(description, before=""):
    xml = f"<bean>{before}<useCaseDescription>{description}</useCaseDescription></bean>"
    return tool.from_bean(etree.fromstring(xml))


@needs_shared
def test_every_corpus_tool_builds_but_the_one_over_ssh():
    verdicts = Counter()
    for path in CORPUS.rglob("*.t2flow"):
        if b"useCaseDescription" not in path.read_bytes():
            continue
        for description in etree.parse(path).iter("useCaseDescription"):
            service = tool.from_bean(description.getparent())
            ports = tuple(Port(e.text) for e in description.iterfind("inputs/entry/string"))
            try:
                service.build(Site("P", ports, ()))
                verdicts["built"] += 1
            except WorkflowError as error:
                verdicts[error.diagnostic.code] += 1
                service.build(Site("P", ports, (), run_locally=True))
    assert verdicts == {"built": 114, "tool-ssh": 1}


def test_an_ssh_tool_in_a_group_is_blocked_until_it_runs_locally(tmp_path):
    details = "<sshInvocation><sshNode><host>far</host><directory>/far</directory></sshNode>"
    group = (
        "<group><mechanismType>D0A4CDEB-DD10-4A8E-A49C-8871003083D8</mechanismType>"
        f"<mechanismXML><![CDATA[{details}</sshInvocation>]]></mechanismXML></group>"
    )
    service = bean("<command>echo here</command>", group)
    assert refusal(service) == ("tool-ssh", "blocked")
    activity = service.build(Site("P", (), (Port("STDOUT"),), run_locally=True))
    assert opened(activity, tmp_path)() == [b"here\n"]


def test_a_tool_without_its_command():
    assert tool.from_json({"toolId": "a", "toolDescription": {"includeStdOut": True}}) is None
    registered = tool.from_bean(etree.fromstring("<bean><usecaseid>a</usecaseid></bean>"))
    assert (registered.kind, *refusal(registered)) == ("tool", "tool-registry", "blocked")


def test_a_damaged_configuration_is_invalid():
    for service in (
        bean("<command/><validReturnCodes><int>x</int></validReturnCodes>"),
        bean("<command/><inputs><entry/></inputs>"),
        bean("<command/>", "<mechanismXML>&lt;a</mechanismXML>"),
        tool.from_json({"toolDescription": {"command": "a", "inputs": [1]}}),
    ):
        assert (service.kind, *refusal(service)) == ("tool", "tool-configuration", "invalid")


def test_a_relocated_path_may_not_change_the_command():
    with pytest.raises(WorkflowError, match="holds ' '"):
        build("rm -r /old/a", relocate=lambda text: text.replace("/old", "/my disk"))
    activity, _ = build("'/old one/a'", relocate=lambda text: text.replace("/old one", "/né w"))
    assert activity.needs().programs == ("/né w/a",)


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("a %%v%% > /data/out; b", "/data/out"),
        ("a %%v%% -o ~/out.png", "~/out.png"),
        ('a %%v%% >"$HOME/out"', "~/out"),
        ('T=/data; a %%v%% >"$T/x"', "/data/x"),
        ("set -o pipefail; a | tee /data/x", "/data/x"),
        ("convert %%v%% /tmp/x.png; identify /tmp/x.png", "/tmp/x.png"),
        ("a >/data/a.log; grep x /data/a.log", "/data/a.log"),
        ("a >/data/a.log 2>/dev/null; b >out; c -o /data/", None),
        ("a >/data/%%v%% >/data/$$ >/data/$(date) >/data/%%uniqueID%%", None),
        ("T=/data/x; T=$(mktemp); a >$T", None),
        ("java -jar /opt/a.jar x; java -jar /opt/a.jar y", None),
    ],
)
def test_a_file_that_every_call_overwrites(command, path):
    activity, warnings = build(command)
    assert (activity.command.fixed_file, "tool-fixed-file" in warnings) == (path, bool(path))


def test_inputs_that_cannot_be_given():
    unlinked = bean("<command/><inputs><entry><string>a</string><input/></entry></inputs>")
    assert refusal(unlinked) == ("tool-input", "blocked")
    with pytest.raises(WorkflowError, match="not a name in the tool's own folder"):
        build(":", {"v": {"file": True, "tag": "../v"}})
    with pytest.raises(WorkflowError, match="unknown charset"):
        build(":", {"v": {"file": True, "charsetName": "hex"}})


@pytest.mark.parametrize(
    ("command", "programs"),
    [
        ('A=1 a | b && /opt/c `d` "$(e)" # f', ["a", "b", "/opt/c", "d", "e"]),
        ("if [ -f x ]; then cd y; echo; else ~/a; fi", ["~/a"]),
        ("f() { a; }; f; for x in b; do c; done; case d in e) g;; esac", ["a", "c", "g"]),
        ("nice -n 5 env A=1 a; sh -c 'b c'; command -v d", ["nice", "env", "a", "sh", "b"]),
        ("./made; $tool; %%v%%/a; cat <<E\nb\nE", ["cat"]),
    ],
)
def test_the_programs_that_a_command_needs(command, programs):
    assert list(build(command)[0].needs().programs) == programs


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        ("a %%v%% 2>&1 | tee log", ["tool-hidden-failure"]),
        ("set -o pipefail; a | tee log", []),
        ("echo a | tee log", []),
        ("`a %%v%%`", ["tool-output-run"]),
        ("%%v%% a", ["tool-program-from-data"]),
        ("a -o /out/$(basename %%v%%).jp2", ["tool-name-collision"]),
        ("a -o $(basename %%v%%).jp2", []),
        ("date >>%%v%%/log; date >>/tmp/log", ["tool-shared-log"]),
        ("date >>log 2>>/dev/null", []),
        ("hadoop jar a.jar", ["tool-cluster-job"]),
        ("hadoop fs -cat a", []),
        ("a %%w%% ${x%%.*} # %%x%%", ["tool-unreplaced-tag"]),
        ("python3 - <<E\nprint('%%v%%')\nE", ["tool-tag-in-code"]),
        ("awk -v a=%%v%% '{ print a }' %%v%%; python a.py %%v%%; sed -e p %%v%%", []),
    ],
)
def test_warnings(command, codes):
    assert build(command)[1] == codes
