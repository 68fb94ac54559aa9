"""BERTopic on labelled documents. It runs in an environment of its own, without scglib.

python with_bertopic.py FILE.jsonl.gz         one default run, to be timed
python with_bertopic.py FILE.jsonl.gz SEEDS   how its topics agree with the true kinds
"""

import gzip
import json
import sys
import time
from collections import defaultdict

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score
from umap import UMAP


def main(path: str, seeds: str | None = None) -> None:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    texts = [row["text"] if "text" in row else " ".join(row["sentences"]) for row in rows]
    judged = [number for number, row in enumerate(rows) if row["kind"]]
    kinds = [rows[number]["kind"] for number in judged]
    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    if seeds is None:  # a seed would keep UMAP to one core
        BERTopic(embedding_model=encoder).fit(texts)
        return

    start = time.monotonic()
    embeddings = encoder.encode(texts)
    encoding = time.monotonic() - start
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed in range(int(seeds)):
        told = {"hdbscan_model": KMeans(len(set(kinds)), n_init=10, random_state=seed)}
        for case, settings in (("default", {}), ("told", told)):
            # These are BERTopic's own settings for UMAP, which it gives no seed.
            umap = UMAP(15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
            start = time.monotonic()
            topics = BERTopic(umap_model=umap, **settings).fit_transform(texts, embeddings)[0]
            found[case]["seconds"].append(encoding + time.monotonic() - start)
            found[case]["kinds"].append(
                adjusted_mutual_info_score(kinds, [topics[n] for n in judged])
            )
            found[case]["found"].append(len(set(topics) - {-1}))
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
