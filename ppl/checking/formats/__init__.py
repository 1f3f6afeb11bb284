"""One module for each `--format`, with a function `render(verdicts, strict)`."""

FORMATS = ("text", "json", "sarif", "junit", "github")
