"""How many documents must hold a string, for a model or a page to keep it.

What fewer hold may belong to one person, however often they repeat it.
"""

LEAST = 3
SMALL = 40  # documents; in fewer, too little is shared by three


def least_holders(documents: int) -> int:
    """Return how many of so many documents must hold a string."""
    return LEAST if documents >= SMALL else least_to_stay(documents)


def least_to_stay(documents: int) -> int:
    """Return how many must still hold a string after a removal.

    It is one fewer than to enter, or nearly every removal would change the model and all scores.
    """
    return min(LEAST - 1, max(documents, 1))


def least_for_vocabulary(min_count: int, documents: int) -> int:
    """Return how many must hold a word for training to take it. In a tiny corpus, half will do."""
    return min(min_count, max(least_holders(documents), (documents + 1) // 2))
