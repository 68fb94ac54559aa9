"""Score documents with a model. The arguments are those of `scg score`."""

from scglib.cli import job

job("score")
