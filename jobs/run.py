"""Every stage, doing only what is new. The arguments are those of `scg run`."""

from scglib.cli import job

job("run")
