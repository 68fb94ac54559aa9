"""An annotator that takes its tags, names and dependencies from a spaCy model."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from scglib.errors import InputError
from scglib.schema import ENGLISH, Sentence
from scglib.text.annotators import foreign_sentences
from scglib.text.annotators.base import RULES_VERSION
from scglib.text.annotators.limits import MAX_SENTENCE_TOKENS, tokenize_within_limit
from scglib.text.annotators.spacy_arcs import arcs_of
from scglib.text.characters import CHUNK, ascii_punctuation
from scglib.text.english.lemmas import lemmatize
from scglib.text.english.penn import mark_tag
from scglib.text.english.phrases import Span, find_expressions, mark_names, merge_spans, trim_entity
from scglib.text.english.sentences import split_sentences
from scglib.text.english.tokens import tokenize
from scglib.text.markup import one_line

USUAL_MODEL = "en_core_web_sm"
_INFLECTED = ("NNS", "PRP$", "VBD", "VBG", "VBN")
_SEPARATED = ("svp", "compound:prt")
_BATCH = 64  # sentences


class SpacyAnnotator:
    """English gets the default annotator's sentences, and another language the model's own."""

    def __init__(self, model: str | None = None) -> None:
        if model and Path(model, "config.cfg").is_file():
            model = str(Path(model).absolute())  # later runs and executors start elsewhere
        self.name = f"spacy:{model}" if model else "spacy"
        self._nlp = _load_model(model or USUAL_MODEL)
        self.language: str | None = None if self._nlp.lang == "xx" else self._nlp.lang
        self._english = self.language == ENGLISH
        parsers = self._nlp.pipe_labels.get("parser", ())
        self._is_parser = "nsubj" in parsers  # some languages' models have other schemes
        meta = self._nlp.meta
        from spacy import about

        self.version = (
            f"{RULES_VERSION}+spacy-{about.__version__}"
            f"+{meta['lang']}_{meta['name']}-{meta['version']}"
        )

    def annotate(self, text: str) -> list[Sentence]:
        sentences = split_sentences(text) if self._english else list(self._split(text))
        return self._annotate(*tokenize_within_limit(sentences, self._tokenize))

    def annotate_split(self, sentences: Sequence[str]) -> list[Sentence]:
        texts = list(map(one_line, sentences))
        return self._annotate(texts, [self._tokenize(text) for text in texts])

    def _split(self, text: str) -> Iterator[str]:
        nlp = self._nlp
        for paragraph in foreign_sentences.paragraphs_of(text, nlp.lang):
            if "senter" not in nlp.component_names:
                yield from foreign_sentences.split_sentences(paragraph, nlp.lang)
                continue
            for piece in foreign_sentences.in_pieces(paragraph):
                with nlp.memory_zone():
                    doc = nlp.get_pipe("senter")(nlp.make_doc(piece))
                    sentences = [sentence.text for sentence in doc.sents]
                yield from sentences

    def _tokenize(self, text: str) -> list[str]:
        if self._english:
            return tokenize(text)
        with self._nlp.memory_zone():
            return [
                token.text for chunk in CHUNK.findall(text) for token in self._nlp.make_doc(chunk)
            ]

    def _annotate(self, texts: list[str], words: list[list[str]]) -> list[Sentence]:
        # The parser's memory grows with its input, so it gets an overlong sentence in pieces.
        starts = [range(0, len(tokens), MAX_SENTENCE_TOKENS) for tokens in words]
        pieces = (
            self._doc(tokens[start : start + MAX_SENTENCE_TOKENS])
            for tokens, firsts in zip(words, starts, strict=True)
            for start in firsts
        )
        # Outside a memory zone, spaCy keeps every new word for ever. Its lemmatizer does anyway.
        with self._nlp.memory_zone():
            docs = self._nlp.pipe(pieces, batch_size=_BATCH)
            sentences = [
                self._sentence(text, tokens, list(islice(docs, len(firsts))))
                for text, tokens, firsts in zip(texts, words, starts, strict=True)
            ]
        for _, component in self._nlp.pipeline:
            if isinstance(cache := getattr(component, "cache", None), dict):
                cache.clear()
        return sentences

    def _doc(self, words: list[str]) -> Any:
        from spacy.tokens import Doc

        words = list(map(ascii_punctuation, words))
        starts: Any = [True] + [False] * (len(words) - 1)
        return Doc(self._nlp.vocab, words=words, sent_starts=starts)

    def _sentence(self, text: str, words: list[str], docs: list[Any]) -> Sentence:
        lemmas: list[str] = []
        tags: list[str] = []
        names: list[Span] = []
        arcs: list[tuple[int, str]] = []
        for doc in docs:
            if self._is_parser:
                arcs += [
                    (-1 if head < 0 else len(tags) + head, name) for head, name in arcs_of(doc)
                ]
            given = [token.pos_ for token in doc]
            spans = (s for e in doc.ents for s in trim_entity(e.start, e.end, e.label_, given))
            names += [(len(tags) + start, len(tags) + end) for start, end in spans]
            for token in doc:
                tags.append(mark_tag(token.text, token.pos_ or "X"))
                lemmas.append(self._lemma(token, tags[-1]))
        mark_names(names, words, tags, lemmas)
        phrases = merge_spans(names + find_expressions(words))
        return Sentence(text, words, lemmas, tags, phrases, arcs or None)

    def _lemma(self, token: Any, tag: str) -> str:
        # The default annotator's lemmas, so that a word gives one feature under either.
        if self._english:
            return lemmatize(token.text, tag, token.tag_ in _INFLECTED if token.tag_ else None)
        if tag in ("PROPN", "PUNCT", "SYM"):
            return token.text
        # German and Dutch verbs have their particles back: "stellt ... vor" is "vorstellen".
        parts = [own.text for own in token.children if own.dep_ in _SEPARATED and tag == "VERB"]
        return "".join([*parts[:1], token.lemma_ or token.text]).lower()


def _load_model(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        raise InputError(
            'The spacy annotator needs spaCy. Install the extra: pip install ".[spacy]".'
        ) from None
    try:
        nlp = spacy.load(model)
    except (OSError, ValueError, ImportError, AttributeError, TypeError) as error:
        name = model if model.isidentifier() else USUAL_MODEL
        raise InputError(
            f'spaCy cannot load the model "{model}": {str(error).splitlines()[0]} Install one with '
            f"`python -m spacy download {name}`, or name its folder as spacy:FOLDER."
        ) from None
    if not any(token.pos_ for token in nlp("This is a test.")):
        raise InputError(f'The spaCy model "{model}" has no tagger. Use one such as {USUAL_MODEL}.')
    return nlp
