"""Writes sample_workflows/. Run it from the checkout: python -m tools.make_samples"""

import json
from pathlib import Path

from tools.authoring import constant, cross, dot, nested, save, script, workflow

DEMONSTRATION = workflow(
    "demonstration",
    inputs="Input",
    links=[
        "Input -> First_word.line",
        "First_word.word -> Append.string1",
        "Suffix.value -> Append.string2",
        "Append.output -> Output",
    ],
    First_word=script(
        'space = line.indexOf(" ");\nword = space < 0 ? line : line.substring(0, space);',
        "line",
        "word",
    ),
    Suffix=constant("bench"),
    Append=script("output = string1 + string2;", "string1 string2", "output"),
)

DOT = workflow(
    "dot",
    inputs="Samples:1 Barcodes:1",
    links=["Samples -> Label.sample", "Barcodes -> Label.barcode", "Label.label -> Labels"],
    Label=script('label = sample + "_" + barcode;', "sample barcode", "label").having(
        strategy=dot("sample", "barcode")
    ),
)

CROSS = workflow(
    "cross",
    inputs="Images:1 Formats:1",
    links=["Images -> File_name.image", "Formats -> File_name.format", "File_name.name -> Files"],
    File_name=script('name = image + "." + format;', "image format", "name").having(
        strategy=cross("image", "format")
    ),
)

_ACRONYM = workflow(
    "acronym",
    inputs="Phrase",
    links=[
        "Phrase -> Split.phrase",
        "Split.words -> Initial.word",
        "Initial.letter -> Join.letters",
        "Join.joined -> Acronym",
    ],
    Split=script('words = Arrays.asList(phrase.split(" "));', "phrase", "words:1"),
    Initial=script("letter = word.substring(0, 1).toUpperCase();", "word", "letter"),
    Join=script(
        'joined = "";\nfor (letter : letters) {\n    joined += letter;\n}', "letters:1", "joined"
    ),
)

NESTING = workflow(
    "nesting",
    inputs="Phrases:1",
    links=["Phrases -> Abbreviate.Phrase", "Abbreviate.Acronym -> Acronyms"],
    Abbreviate=nested(_ACRONYM),
)

LOOP = workflow(
    "loop",
    inputs="Numbers:1",
    links=["Numbers -> Sum_digits.number", "Sum_digits.number -> Digital_roots"],
    Sum_digits=script(
        "int sum = 0;\n"
        "for (int i = 0; i < number.length(); i++) {\n"
        "    sum += Integer.parseInt(number.substring(i, i + 1));\n"
        "}\n"
        'number = "" + sum;',
        "number",
        "number",
    ).having(loop=script('loop = "" + (number.length() > 1);', "number", "loop number")),
)

WORKFLOWS = (DEMONSTRATION, DOT, CROSS, NESTING, LOOP)
LINES = ("work flows at scale", "test one line at a time", "park your data here", "side")
INPUTS = {
    "dot": {"Samples": ["liver", "kidney", "heart"], "Barcodes": ["ACGT", "TTAG", "GGCA"]},
    "cross": {"Images": ["cover", "page1"], "Formats": ["tif", "jp2", "png"]},
    "nesting": {"Phrases": ["tagged image file format", "variant call format"]},
    "loop": {"Numbers": ["7", "38", "99999999999"]},
}


def write_samples(folder: Path) -> None:
    for flow in WORKFLOWS:
        save(flow, folder / f"{flow.name}.t2flow")
        save(flow, folder / f"{flow.name}.wfbundle")
    (folder / "lines.txt").write_text("".join(f"{line}\n" for line in LINES))
    for name, inputs in INPUTS.items():
        (folder / f"{name}.json").write_text(json.dumps(inputs) + "\n")


if __name__ == "__main__":
    write_samples(Path(__file__).resolve().parents[1] / "sample_workflows")
