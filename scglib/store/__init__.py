"""Stored outputs: manifests, tables and caches. docs/format.md describes them."""
