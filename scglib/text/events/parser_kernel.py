"""The parser's compiled loop: arc-hybrid moves (Kuhlmann et al., 2011), chosen by a small network.

A state is a stack of tokens, the next token to read, and a table with a row for each token of the
sentence. The row after the last stands for no token. Both hold unsigned numbers, which numba
uses as indices without first testing whether they are negative.
"""

import numpy as np

from scglib.text.events.network import MOVES, Network, best_move
from scglib.util.jit import kernel

Array = np.ndarray

# The columns of a token's attributes, and then of what the parser has found out about it.
TAG, FORM, SMALL, WORD, LEMMA, LANDMARK, VERB = range(7)
HEAD, MOVE, LEFT, LEFT_2, RIGHT, RIGHT_2, HOLDS = range(7, 14)
COLUMNS = 14

SHIFT, FIRST_LEFT, FIRST_RIGHT = 0, 1, 17
FEATURES = 69


@kernel
def begin(tokens: Array) -> Array:
    """Return the table of a sentence, given its tokens' attributes."""
    none = len(tokens)
    table = np.zeros((none + 1, COLUMNS), np.uint32)
    for token in range(none + 1):
        for column in range(HEAD if token < none else 0):
            table[token, column] = tokens[token, column]
        for column in (HEAD, LEFT, LEFT_2, RIGHT, RIGHT_2):
            table[token, column] = none
    landmark = verb = none
    for token in range(none, -1, -1):  # the two flags become the place of the next such token
        is_landmark, is_verb = table[token, LANDMARK], table[token, VERB]
        table[token, LANDMARK], table[token, VERB] = landmark, verb
        landmark = token if is_landmark else landmark
        verb = token if is_verb else verb
    return table


@kernel
def describe(table: Array, stack: Array, depth: int, front: int, values: Array) -> None:
    """Fill in the value of each feature. `parser.SIZES` lists them in the same order."""
    none = len(table) - 1
    top, second = stack[depth + 3], stack[depth + 2]
    after, n = min(front + 1, none), 0
    for token in (top, second, np.uint32(front)):
        for column in (TAG, FORM, WORD, LEMMA, HOLDS):
            values[n] = table[token, column]
            n += 1
    for token in (
        np.uint32(after),
        np.uint32(min(front + 2, none)),
        stack[depth + 1],
        table[front, LANDMARK],
        table[front, VERB],
        np.uint32(front - 1 if front else none),
    ):
        for column in (TAG, FORM, SMALL):
            values[n] = table[token, column]
            n += 1
    for token in (
        table[top, LEFT],
        table[top, LEFT_2],
        table[top, RIGHT],
        table[top, RIGHT_2],
        table[second, LEFT],
        table[second, RIGHT],
        table[front, LEFT],
        table[front, LEFT_2],
    ):
        for column in (TAG, SMALL, MOVE):
            values[n] = table[token, column]
            n += 1
    for token in (np.uint32(min(front + 3, none)), stack[depth], np.uint32(min(top + 1, none))):
        for column in (TAG, SMALL):
            values[n] = table[token, column]
            n += 1
    values[n], values[n + 1] = table[stack[depth + 1], HOLDS], table[after, WORD]
    values[n + 2] = min(front - np.int64(top), 15) if depth else 0
    values[n + 3] = min(np.int64(top) - np.int64(second), 15) if depth > 1 else 0
    values[n + 4] = min(table[front, VERB] - front, 15) if table[front, VERB] < none else 0
    values[n + 5] = min(depth, 15)


@kernel
def allowed_moves(depth: int, is_read: bool) -> tuple[int, int]:
    """Return the range of moves that can be made when the stack is not empty."""
    return FIRST_RIGHT if is_read else SHIFT, MOVES if depth > 1 else FIRST_RIGHT


@kernel
def attach(move: int, table: Array, stack: Array, depth: int, front: int, bits: Array) -> None:
    """Make a move other than SHIFT: give the top of the stack a head.

    Callers shift for themselves: if an array were used on one branch only, numba would count
    references to it at every move, which takes a fifth of the time.
    """
    child, second = stack[depth + 3], stack[depth + 2]
    head, side = (front, LEFT) if move < FIRST_RIGHT else (second, RIGHT)
    table[child, HEAD], table[child, MOVE] = head, move
    table[head, side + 1], table[head, side] = table[head, side], child
    table[head, HOLDS] |= bits[move]


@kernel
def parse(tokens: Array, starts: Array, wanted: Array, network: Network, bits: Array) -> Array:
    """Return each token's head, or -1, and the move that attached it: (2, tokens)."""
    found = np.zeros((2, len(tokens)), np.int32)
    values = np.zeros(FEATURES, np.int32)
    for token in range(len(tokens)):
        found[0, token] = -1
    for sentence in wanted:
        first, none = starts[sentence], starts[sentence + 1] - starts[sentence]
        table, stack = begin(tokens[first : first + none]), np.full(none + 4, none, np.uint32)
        depth = front = 0
        while front < none or depth > 1:
            best = SHIFT
            if depth:
                describe(table, stack, depth, front, values)
                least, end = allowed_moves(depth, front == none)
                best = best_move(values, network, least, end)
            if best == SHIFT:
                stack[depth + 4] = front
                depth, front = depth + 1, front + 1
            else:
                attach(best, table, stack, depth, front, bits)
                depth -= 1
        for token in range(none):
            if table[token, HEAD] < none:
                found[0, first + token] = first + table[token, HEAD]
                found[1, first + token] = table[token, MOVE]
    return found
