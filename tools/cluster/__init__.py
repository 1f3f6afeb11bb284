"""Installs Hadoop and Pig, and starts real Hadoop and Spark clusters on this computer."""
