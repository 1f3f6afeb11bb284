"""Sequencing reads: FASTQ, SAM, BAM, CRAM and ADAM's Parquet."""
