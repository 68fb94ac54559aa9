"""Take documents out. The arguments are those of `scg remove`."""

from scglib.cli import job

job("remove")
