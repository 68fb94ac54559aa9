"""Train a grid. The arguments are those of `scg train`."""

from scglib.cli import job

job("train")
