"""Print the tutorial's CSV file: 600 invented stories from two invented newspapers.

Two differences between the papers are planted, for `scg compare` to find.
"""

import csv
import random
import sys

from scglib.synthetic.generator import stories

# The first difference: the Courier prints most of the trials, and few of the careers.
COURIER_SHARE = {"trial": 0.8, "career": 0.2, "disaster": 0.5}
LAST_STAGE = 4

rng = random.Random(0)
writer = csv.writer(sys.stdout, lineterminator="\n")
writer.writerow(["id", "paper", "text"])
for number, story in enumerate(stories(600)):
    paper = "Courier" if rng.random() < COURIER_SHARE[story.kind] else "Gazette"
    told = list(zip(story.sentences, story.stages, strict=True))
    # The second: the Courier never reports the rebuilding after a disaster.
    if paper == "Courier" and story.kind == "disaster":
        told = [(sentence, stage) for sentence, stage in told if stage != LAST_STAGE]
    writer.writerow([f"story-{number}", paper, " ".join(sentence for sentence, _ in told)])
