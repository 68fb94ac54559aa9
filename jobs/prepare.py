"""Annotate new documents into a corpus. The arguments are those of `scg prepare`."""

from scglib.cli import job

job("prepare")
