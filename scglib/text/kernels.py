"""The tagger's compiled loop."""

import numpy as np

from scglib.compiling import kernel

# A row of weights is four words of eight bytes, each 128 above its value. Alternate bytes are
# added four at a time, in the 16-bit parts of a word: the compiler leaves so short a loop scalar.
WORDS, BYTE, LOW_BYTES = 4, np.uint64(8), np.uint64(0x00FF00FF00FF00FF)
BLOCK = 512  # tokens scored together: few enough to stay in the processor's cache

Array = np.ndarray
Features = tuple[
    Array, Array, np.uint32
]  # each template's steps in the table, its salt, the factor
Model = tuple[
    Array, Array, Array, int
]  # each slot's row, each row's key and weights, a slot's shift


@kernel
def _find(values: Array, places: Array, features: Features, model: Model) -> Array:
    """Return each feature's row of weights, or 0. The hash is that of `Templates.keys`.

    Each look-up has a loop of its own, so that the processor can wait for many of them at once.
    """
    (steps, salts, factor), (slots, known, _, shift) = features, model
    keys = np.empty((len(places), len(salts)), np.uint32)
    for n, place in enumerate(places):
        for template, key in enumerate(salts):
            for term in range(3):
                key = np.uint32((key + values[np.uintp(place + steps[template, term])]) * factor)
            keys[n, template] = key
    flat = keys.ravel()
    rows = np.empty(len(flat), np.uint32)
    for i, key in enumerate(flat):
        rows[i] = slots[np.uintp(key >> shift)]
    for i, key in enumerate(flat):
        rows[i] *= known[rows[i]] == key
    return rows.reshape(keys.shape)


@kernel
def label(
    values: Array, places: Array, glance: Features, window: Features, model: Model, start: Array
) -> Array:
    """Label the tokens whose attributes begin at `places`. The first attribute picks a `start`."""
    weights, labels = model[2], np.empty(len(places), np.intp)
    sums = np.empty((2, WORDS), np.uint64)
    scores = sums.view(np.uint16)
    for first in range(0, len(places), BLOCK):
        block = places[first : first + BLOCK]
        settled = _find(values, block, glance, model).ravel()
        rows, taken = _find(values, block[settled == 0], window, model), 0
        for n, place in enumerate(block):
            for word in range(WORDS):
                even = odd = np.uint64(0)
                for template in range(1 if settled[n] else rows.shape[1]):
                    eight = weights[settled[n] if settled[n] else rows[taken, template], word]
                    even, odd = even + (eight & LOW_BYTES), odd + (eight >> BYTE & LOW_BYTES)
                sums[0, word], sums[1, word] = even, odd
            best, kind, width = 0, values[place], start.shape[1]
            for i in range(width):  # the first of the highest, in a form that has no branch
                score = scores[i & 1, i >> 1] + (0 if settled[n] else start[kind, i])
                best = max(best, (score + 2**15) << 8 | 255 - i)
            labels[first + n], taken = 255 - (best & 255), taken + (not settled[n])
    return labels
