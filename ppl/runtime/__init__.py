"""Everything that a job needs while it runs. Job packages carry a copy of this folder."""

__version__ = "0.1.0"
