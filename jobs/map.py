"""Draw the explorer. The arguments are those of `scg map`."""

from scglib.cli import job

job("map")
