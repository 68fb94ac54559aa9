from collections import Counter

import pytest

from scglib import SequentialGrid
from tests.grid.oracles import story_lists

PLAIN = {"anchor": 0, "sharing": 0, "reserve": 0, "storylines": 0, "end": "none"}
TUNED = {"temper": 0.5, "smoothing": 0.1, "end": "learned", "iterations": 10, "min_count": 2}


@pytest.fixture(scope="session")
def told():
    """Stories that no model here was trained on."""
    return story_lists(40, seed=1)


@pytest.fixture(scope="session")
def grid():
    """It knows every word that occurs twice, even in one story."""
    stories = story_lists(300)
    counts = Counter(word for story in stories for sentence in story for word in sentence)
    stories = [[[word for word in own if counts[word] > 1] for own in story] for story in stories]
    return SequentialGrid((3, 3, 5), iterations=10, min_count=1, **PLAIN).fit(stories)


@pytest.fixture(scope="session")
def ensemble():
    return SequentialGrid((3, 3, 5), ensemble=3, **PLAIN | TUNED).fit(story_lists(300))


@pytest.fixture(params=["grid", "ensemble"])
def model(request):
    return request.getfixturevalue(request.param)
