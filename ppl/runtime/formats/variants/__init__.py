"""VCF and BCF.

A batch keeps its records as the bytes that the file holds, and decodes a column when it is first
asked for. pysam is loaded only for records, and for a BCF header.
"""
