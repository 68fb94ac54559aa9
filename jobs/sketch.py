"""Build sketches, or bring them up to date. The arguments are those of `scg sketch`."""

from scglib.cli import job

job("sketch")
