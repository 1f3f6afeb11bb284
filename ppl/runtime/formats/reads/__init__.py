"""Sequencing reads: FASTQ, SAM, BAM and CRAM."""
