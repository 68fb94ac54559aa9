"""How many documents must hold a string, for a model or a page to keep it.

What fewer hold may belong to one person, however often they repeat it.
"""

LEAST = 3
SMALL = 40  # documents; in fewer, too little is shared by three


def least_holders(documents: int) -> int:
    """Return how many of so many documents must hold a string."""
    return LEAST if documents >= SMALL else min(2, max(documents, 1))


def least_for_vocabulary(min_count: int, documents: int) -> int:
    """Return how many must hold a word for training to take it. In a tiny corpus, half will do."""
    return min(min_count, max(least_holders(documents), (documents + 1) // 2))
