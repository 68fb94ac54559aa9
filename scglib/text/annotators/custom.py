"""A user's own annotator, loaded by name, with its output checked before anything is stored."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from scglib.errors import InputError
from scglib.schema import Sentence


class CustomAnnotator:
    language: str | None = None

    def __init__(self, name: str) -> None:
        self.name = name
        if name.startswith("__main__:"):
            raise self._error("is in a script or notebook, which executors cannot import.")
        try:
            found = resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise self._error(
                f"cannot be imported: {error}. Install its package, or put its folder on "
                "PYTHONPATH, on every executor too."
            ) from None
        # The name may come from a stored model, so nothing is called unless it is an annotator.
        methods = ("annotate", "annotate_split")
        if not isinstance(found, type) or not all(hasattr(found, method) for method in methods):
            raise self._error("must be a class with the methods annotate and annotate_split.")
        try:
            self._annotator = found()
        except TypeError as error:
            raise self._error(f"must be made without arguments: {error}.") from error
        self.version: str = getattr(self._annotator, "version", "")
        if not self.version or not isinstance(self.version, str):
            raise self._error('needs a version, such as version = "1".')

    def annotate(self, text: str) -> list[Sentence]:
        return self._checked(self._annotator.annotate(text))

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        found = self._checked(self._annotator.annotate_split(sentences))
        if len(found) != len(sentences):
            raise self._error(f"gave {len(found)} sentences for {len(sentences)} that were split.")
        return found

    def _checked(self, sentences: Any) -> list[Sentence]:
        """Later stages take tokens end to end, so one short list would shift all that follow."""
        if not isinstance(sentences, list) or not all(isinstance(s, Sentence) for s in sentences):
            raise self._error("must return a list of scglib.Sentence.")
        for text, words, lemmas, tags, phrases, _ in sentences:
            if not all(isinstance(part, list | tuple) for part in (words, lemmas, tags, phrases)):
                raise self._error("must give words, lemmas, tags and phrases as lists.")
            if not all(isinstance(value, str) for value in (text, *words, *lemmas, *tags)):
                raise self._error("must give text, words, lemmas and tags as strings.")
            if not len(words) == len(lemmas) == len(tags):
                raise self._error(f'must give a lemma and a tag for each word of "{text[:60]}".')
            edges = [0, *(edge for phrase in phrases for edge in phrase), len(words)]
            if edges != sorted(edges) or any(end - start < 2 for start, end in phrases):
                raise self._error(
                    f'must give the phrases of "{text[:60]}" in order, each of two words or more.'
                )
        return sentences

    def _error(self, problem: str) -> InputError:
        return InputError(f"The annotator {self.name} {problem}")
