"""`ppl explain`: a workflow, a pipeline or a finished run as text, as a picture or as a page.

Each format is the module of its name, with a function `render(subject)`.
"""

FORMATS = ("text", "dot", "svg", "html")
