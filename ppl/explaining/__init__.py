"""`ppl explain`: a workflow, a pipeline or a finished run as text, as a picture or as a page."""
