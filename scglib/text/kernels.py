"""The tagger's compiled loop."""

import numpy as np

from scglib.compiling import kernel

# A row of weights is four words of eight bytes, each 128 above its value. Alternate bytes are
# added four at a time, in the 16-bit parts of a word: the compiler leaves so short a loop scalar.
WORDS, BYTE, LOW_BYTES = 4, np.uint64(8), np.uint64(0x00FF00FF00FF00FF)
BLOCK = 512  # tokens scored together: few enough to stay in the processor's cache

Array = np.ndarray
# Each template's steps in the table, each one's salt, and the factor.
Features = tuple[Array, Array, np.uint32]
# Each slot's row, each row's key, each row's weights, a slot's shift, and each row's best label.
Model = tuple[Array, Array, Array, int, Array]


@kernel
def _find(values: Array, places: Array, features: Features, model: Model) -> Array:
    """Return each feature's row of weights, or 0. The hash is that of `Templates.keys`.

    Each look-up has a loop of its own, so that the processor can wait for many of them at once.
    """
    (steps, salts, factor), (slots, known, _, shift, _) = features, model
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
def _best(rows: Array, weights: Array, start: Array, sums: Array) -> int:
    """Return the first label with the highest sum of weights. `sums` is room to work in."""
    for word in range(0, WORDS, 2):
        even = odd = next_even = next_odd = np.uint64(0)
        for row in rows:
            eight, following = weights[row, word], weights[row, word + 1]
            even, odd = even + (eight & LOW_BYTES), odd + (eight >> BYTE & LOW_BYTES)
            next_even += following & LOW_BYTES
            next_odd += following >> BYTE & LOW_BYTES
        sums[0, word], sums[1, word] = even, odd
        sums[0, word + 1], sums[1, word + 1] = next_even, next_odd
    best, scores = 0, sums.view(np.uint16)
    for i in range(len(start)):  # in a form that has no branch
        best = max(best, (scores[i & 1, i >> 1] + start[i] + 2**15) << 8 | 255 - i)
    return 255 - (best & 255)


@kernel
def label(
    values: Array, places: Array, glance: Features, window: Features, model: Model, start: Array
) -> Array:
    """Label the tokens whose attributes begin at `places`. The first attribute picks a `start`."""
    weights, usual, labels = model[2], model[4], np.empty(len(places), np.intp)
    sums = np.empty((2, WORDS), np.uint64)
    for first in range(0, len(places), BLOCK):
        block = places[first : first + BLOCK]
        settled = _find(values, block, glance, model).ravel()
        rows, taken = _find(values, block[settled == 0], window, model), 0
        for n, place in enumerate(block):
            if settled[n]:
                labels[first + n] = usual[settled[n]]
            else:
                labels[first + n] = _best(rows[taken], weights, start[values[place]], sums)
                taken += 1
    return labels
