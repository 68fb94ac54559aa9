"""Delete superseded files. The arguments are those of `scg vacuum`."""

from scglib.cli import job

job("vacuum")
