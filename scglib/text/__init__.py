"""Annotators, which turn text into sentences, lemmas and tags, and the features made of those."""
