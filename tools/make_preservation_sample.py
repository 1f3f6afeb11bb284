"""Writes sample_workflows/preservation/: python -m tools.make_preservation_sample"""

from pathlib import Path

from tools.authoring import dot, save, script, tool, workflow, xpath

# The copy keeps the TIFF's whole path under the destination, so that no two names collide.
_COMPRESS = """\
python3 - "%%tiff%%" "%%destination%%" <<'EOF'
import os, sys
from PIL import Image

tiff, destination = sys.argv[1:]
if not (os.path.isabs(tiff) and os.path.isabs(destination)):
    sys.exit("Give absolute paths: a tool runs in a folder of its own.")
jp2 = os.path.normpath(destination + os.path.normpath(tiff) + ".jp2")
with Image.open(tiff, formats=["TIFF"]) as image:
    image.load()
    os.makedirs(os.path.dirname(jp2), exist_ok=True)
    image.save(jp2, irreversible=False)
print(jp2, end="")
EOF
"""

_RESTORE = """\
python3 - "%%jp2%%" <<'EOF'
import os, sys
from PIL import Image

Image.open(sys.argv[1], formats=["JPEG2000"]).save("restored.tif")
print(os.path.abspath("restored.tif"), end="")
EOF
"""

# Pillow reads only the first page, and 8 bits of a 16-bit colour, so pixels alone would miss those.
_COMPARE = """\
python3 - "%%original%%" "%%restored%%" <<'EOF'
import sys
from PIL import Image
from PIL.TiffImagePlugin import BITSPERSAMPLE

def traits(path):
    with Image.open(path) as image:
        return {
            "pages": image.n_frames,
            "bits per sample": image.tag_v2.get(BITSPERSAMPLE),
            "size": image.size,
            "bands": image.getbands(),
            "pixels": (image.convert("I") if image.getbands() == ("I",) else image).tobytes(),
        }

original, restored = map(traits, sys.argv[1:])
differences = [name for name in original if original[name] != restored[name]]
print("different " + ", ".join(differences) if differences else "identical", end="")
EOF
"""

_VERDICT = """\
if (!valid.equals("True")) {
    throw new RuntimeException("jpylyzer rejects the JPEG 2000 file");
}
if (!comparison.equals("identical")) {
    throw new RuntimeException("The restored image has " + comparison);
}
verdict = "ok";"""

MIGRATION = workflow(
    "tiff_to_jp2",
    inputs="Images:1 Destination",
    links=[
        "Images -> Compress.tiff",
        "Destination -> Compress.destination",
        "Compress.STDOUT -> Validate.jp2",
        "Validate.STDOUT -> Is_valid.xml_text",
        "Compress.STDOUT -> Restore.jp2",
        "Images -> Compare.original",
        "Restore.STDOUT -> Compare.restored",
        "Is_valid.firstNode -> Verdict.valid",
        "Compare.STDOUT -> Verdict.comparison",
        "Compress.STDOUT -> Copies",
        "Verdict.verdict -> Verdicts",
    ],
    Compress=tool(_COMPRESS, "tiff destination"),
    Validate=tool('jpylyzer "%%jp2%%"', "jp2"),
    Is_valid=xpath("/j:jpylyzer/j:file/j:isValid", j="http://openpreservation.org/ns/jpylyzer/v2/"),
    Restore=tool(_RESTORE, "jp2"),
    Compare=tool(_COMPARE, "original restored").having(strategy=dot("original", "restored")),
    Verdict=script(_VERDICT, "valid comparison", "verdict").having(
        strategy=dot("valid", "comparison")
    ),
)


def write_images(folder: Path) -> None:
    from PIL import Image
    from PIL.TiffImagePlugin import SAMPLESPERPIXEL

    ramp = Image.linear_gradient("L").resize((32, 32))
    rings = Image.radial_gradient("L").resize((32, 32))
    folder.mkdir(parents=True, exist_ok=True)
    Image.merge("RGB", (ramp, rings, ramp.rotate(90))).save(folder / "colour.tif")
    # Pillow leaves this tag out when it is 1, and opj_compress needs it.
    grey = {SAMPLESPERPIXEL: 1}
    rings.save(folder / "grey.tif", tiffinfo=grey)
    Image.frombytes("I;16", (16, 32), rings.tobytes()).save(
        folder / "grey 16-bit.tif", tiffinfo=grey
    )


if __name__ == "__main__":
    sample = Path(__file__).resolve().parents[1] / "sample_workflows" / "preservation"
    write_images(sample / "images")
    save(MIGRATION, sample / f"{MIGRATION.name}.t2flow")
