"""Preservation workflows through the `ppl` command, with the real tools, on each engine."""

import json
import os
import shutil
import signal
import subprocess
import sys
import wave
from contextlib import suppress
from pathlib import Path

import pytest
from lxml import etree
from PIL import Image

from tests.shared import CORPUS, SAMPLES, SHARED, needs_shared
from tests.support import command, command_line
from tests.tool.building import ends, written
from tools.authoring import save, tool, workflow
from tools.make_preservation_sample import MIGRATION

SAMPLE = SAMPLES / "preservation"
PROGRAMS = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
ENGINES = {"local": [], "spark": ["--engine", "spark", "--master", "local[2]"]}
on_each_engine = pytest.mark.parametrize("engine", ENGINES)


def run(engine, flow, *options, status=0):
    finished = command("run", flow, *ENGINES[engine], *options, env=ENVIRONMENT)
    assert finished.returncode == status, finished.stderr
    return json.loads(finished.stdout)


def listing(folder, paths):
    path = folder / "files.txt"
    path.write_text("".join(f"{line}\n" for line in paths))
    return path


def test_the_sample_is_what_its_generator_writes(tmp_path):
    generated = save(MIGRATION, tmp_path / "generated.t2flow")
    assert generated.read_bytes() == (SAMPLE / "tiff_to_jp2.t2flow").read_bytes()


@needs_shared
def test_the_sample_is_valid_against_tavernas_schemas():
    # libxml2 follows only the first import of a namespace, and these three share the empty one.
    parts = ["t2annotations", "externaltoolactivity", "xpathactivity"]
    whole = (
        '<schema xmlns="http://www.w3.org/2001/XMLSchema">'
        + "".join(f'<include schemaLocation="{part}.xsd"/>' for part in parts)
        + '<import namespace="http://taverna.sf.net/2008/xml/t2flow"'
        ' schemaLocation="t2flow-extended.xsd"/></schema>'
    )
    schema = etree.XMLSchema(etree.fromstring(whole, base_url=f"{SHARED}/schemas/t2flow/all.xsd"))
    schema.assertValid(etree.parse(SAMPLE / "tiff_to_jp2.t2flow"))


@pytest.mark.parametrize("engine", ["local", pytest.param("spark", marks=pytest.mark.whole)])
def test_the_sample_passes_good_images_and_fails_damaged_and_lossy_ones(tmp_path, engine):
    good = sorted((SAMPLE / "images").iterdir())
    good.append(Path(shutil.copy(good[0], tmp_path / "it's $(touch ran) é.tif")))
    damaged, two_pages = tmp_path / "damaged.tif", tmp_path / "two pages.tif"
    damaged.write_bytes(good[0].read_bytes()[:500])
    page = Image.new("L", (8, 8))
    page.save(two_pages, save_all=True, append_images=[page])

    files = listing(tmp_path, [damaged, *good, two_pages])
    options = [f"--input-lines=Images={files}", "-i", f"Destination={tmp_path}/copies"]
    outputs = run(engine, SAMPLE / "tiff_to_jp2.t2flow", *options, status=1)

    first, *verdicts, last = outputs["Verdicts"]
    assert verdicts == ["ok"] * 4
    assert "error" in first
    assert "different pages" in last["error"]
    for original, copy in zip(good, outputs["Copies"][1:-1], strict=True):
        with Image.open(original) as before, Image.open(copy) as after:
            assert (after.format, after.tobytes()) == ("JPEG2000", before.tobytes())


def test_the_samples_comparer_notices_one_changed_pixel(tmp_path):
    flow = workflow(
        "compare",
        inputs="a b",
        links=["a -> Compare.original", "b -> Compare.restored", "Compare.STDOUT -> found"],
        Compare=MIGRATION.steps["Compare"],
    )
    original, changed = SAMPLE / "images" / "grey.tif", tmp_path / "changed.tif"
    with Image.open(original) as image:
        image.putpixel((3, 3), image.getpixel((3, 3)) ^ 1)
        image.save(changed)
    options = ["-i", f"a={original}", "-i", f"b={changed}"]
    found = run("local", save(flow, tmp_path / "compare.t2flow"), *options)
    assert found == {"found": "different pixels"}


@needs_shared
@on_each_engine
def test_ffmpeg_migrate_converts_a_list_of_mp3_files(tmp_path, engine):
    names = {"one": 1, "two words $(touch ran)": 2, "thrée": 3}
    for name, seconds in names.items():
        tone = ["-f", "lavfi", "-i", f"sine=duration={seconds}"]
        subprocess.run(["ffmpeg", "-v", "error", *tone, tmp_path / f"{name}.mp3"], check=True)
    files = listing(tmp_path, [tmp_path / f"{name}.mp3" for name in names])
    options = [f"--input-lines=FFmpegCLI_mp3={files}", "-i", f"output_dir={tmp_path}"]

    outputs = run(engine, CORPUS / "scape-audio" / "FFmpeg_Migrate.t2flow", *options)

    assert outputs == {"FFmpegCLI_wav": [f"{tmp_path}/{name}_ffmpeg.wav" for name in names]}
    for path, seconds in zip(outputs["FFmpegCLI_wav"], names.values(), strict=True):
        with wave.open(path) as sound:
            assert sound.getnframes() / sound.getframerate() == pytest.approx(seconds, abs=0.1)


FFFF_OVERRIDES = """
[paths]
"/tmp" = "SCRATCH"

[processors.fitsValidation]
command = '''
python3 -c 'import sys, PIL.Image; PIL.Image.open(sys.argv[1]).load()' %%tiffimagepath%% &&
    valid=true || valid=false
echo "<fits xmlns='http://hul.harvard.edu/ois/xml/ns/fits/fits_output'>
<filestatus><valid>$valid</valid></filestatus></fits>"
'''

[processors.jpylyzerValidation]
command = '''
valid=$(jpylyzer %%inFileAbsPath%% | sed -n 's|.*<isValid[^>]*>\\(.*\\)</isValid>.*|\\1|p')
echo "<jpylyzer><isValidJP2>$valid</isValidJP2></jpylyzer>"
'''

[processors.imgcmp]
command = '''
python3 -c 'import sys, PIL.Image
a, b = (PIL.Image.open(path).tobytes() for path in sys.argv[1:])
sys.exit(a != b)' %%origtifinfilepath%% %%targettifinfilepath%% && printf ok
'''
"""


@needs_shared
@on_each_engine
def test_the_ffff_chain_contains_a_corrupt_tiff(tmp_path, engine):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    overrides = tmp_path / "overrides.toml"
    overrides.write_text(FFFF_OVERRIDES.replace("SCRATCH", str(scratch)))
    colour, grey = (
        shutil.copy(SAMPLE / "images" / n, tmp_path) for n in ("colour.tif", "grey.tif")
    )
    corrupt = tmp_path / "corrupt.tif"
    corrupt.write_bytes(Path(colour).read_bytes()[:500])
    files = listing(tmp_path, [colour, corrupt, grey])
    options = ["-i", f"inputUrl={files}", "--overrides", overrides, "--keep-going"]

    outputs = run(engine, CORPUS / "pig-prototype" / "FFFF-Workflows-8.t2flow", *options, status=1)

    first, second, third = outputs["out"]
    assert (first, list(second), third) == ("ok", ["error"], "ok")
    copies = sorted(path.name for path in scratch.glob("jp2conv*/*.jp2"))
    assert copies == ["colour.tif.jp2", "grey.tif.jp2"]


@pytest.mark.parametrize(
    ("engine", "fatal"),
    [
        ("local", signal.SIGINT),
        ("local", signal.SIGTERM),
        ("local", signal.SIGKILL),
        pytest.param("spark", signal.SIGINT, marks=pytest.mark.whole),
        pytest.param("spark", signal.SIGKILL, marks=pytest.mark.whole),
    ],
)
def test_no_tool_outlives_an_interrupted_run(tmp_path, engine, fatal):
    flow = workflow(
        "wait",
        inputs="files:1",
        links=["files -> Wait.file", "Wait.STDOUT -> out"],
        Wait=tool("trap '' INT TERM; sleep 600 & echo $$ $! >%%file%%; wait", "file"),
    )
    files = [tmp_path / f"pids-{number}" for number in range(8)]
    start = command_line("run", save(flow, tmp_path / "wait.t2flow"), *ENGINES[engine])
    with subprocess.Popen(
        [*start, f"--input-lines=files={listing(tmp_path, files)}", "--out", tmp_path / "out"],
        env=ENVIRONMENT | {"TMPDIR": str(tmp_path)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as ppl:
        try:
            written(files[0], 180)
            # A terminal sends Ctrl-C to the whole foreground group.
            (os.killpg if fatal == signal.SIGINT else os.kill)(ppl.pid, fatal)
            assert ppl.wait(30) != 0
            started = [file for file in files if file.exists() and file.read_text()]
            assert all(ends(pid, 30) for file in started for pid in written(file))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(ppl.pid, signal.SIGKILL)
