"""Write a job package, which runs without ppl or the workflow file.

example:
  ppl translate demonstration.t2flow --out job
  job/run --input-lines Input=lines.txt --out results
"""

import argparse
import json

from ppl.cli import reading
from ppl.runtime.command import say
from ppl.targets import TARGETS
from ppl.targets.manifest import MANIFEST
lazy from ppl import api


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", metavar="WORKFLOW", help="a .t2flow, .wfbundle or .py")
    parser.add_argument("--target", choices=TARGETS, default="spark", help="default: spark")
    parser.add_argument("--out", metavar="DIR", help="a new or empty folder (default: NAME-TARGET)")
    for flag, text in [
        ("--bundle-wheels", "add the libraries, so that the job needs only Python"),
        ("--oozie", "add an Oozie workflow that starts the job"),
        ("--cloudgene", "add a Cloudgene manifest, whose form is the workflow's ports"),
    ]:
        parser.add_argument(flag, action="store_true", help=text)
    reading.add_arguments(parser)


def execute(arguments: argparse.Namespace) -> int:
    folder = api.translate(
        reading.prepared(arguments),
        arguments.out,
        target=arguments.target,
        oozie=arguments.oozie,
        cloudgene=arguments.cloudgene,
        bundle_wheels=arguments.bundle_wheels,
    )
    if jars := json.loads((folder / MANIFEST).read_bytes())["jars_to_download"]:
        say(
            f"the package downloads {', '.join(jars)} when it first runs. To have it carry them, "
            "translate with --jars DIR or --bundle-wheels, or after `ppl doctor WORKFLOW`."
        )
    print(folder)
    return 0
