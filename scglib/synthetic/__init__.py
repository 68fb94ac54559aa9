"""Invented stories with planted stages, for the demo, tests and benchmarks. None is real."""
