"""Reads a SCUFL2 .wfbundle, of any generation.

Its workflow documents hold the graph. A profile binds processors to activities and configures
both: with inline RDF at first, later with JSON files. Some generations lose part of that, which
the original .t2flow under history/ then supplies.
"""
