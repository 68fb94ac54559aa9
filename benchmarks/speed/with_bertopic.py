"""BERTopic on labelled documents. It runs in an environment of its own, without scglib.

python with_bertopic.py FILE.jsonl.gz SEED
"""

import gzip
import json
import sys
import time


def main(path: str, seed: str) -> None:
    start = time.perf_counter()
    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer
    from sklearn.metrics import adjusted_mutual_info_score
    from umap import UMAP

    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = list(map(json.loads, lines))
    texts, kinds = [" ".join(row["sentences"]) for row in rows], [row["kind"] for row in rows]
    embeddings = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts)
    # BERTopic's own settings for UMAP, with a seed. Its count of topics includes the outliers.
    reducer = UMAP(
        n_neighbors=15, n_components=5, min_dist=0, metric="cosine", random_state=int(seed)
    )
    model = BERTopic(umap_model=reducer, nr_topics=len(set(kinds)) + 1)
    topics, _ = model.fit_transform(texts, embeddings)
    found = {"seconds": time.perf_counter() - start}
    found["kinds"] = found["placed"] = adjusted_mutual_info_score(kinds, topics)
    if -1 in topics:
        placed = model.reduce_outliers(texts, topics, strategy="embeddings", embeddings=embeddings)
        found["placed"] = adjusted_mutual_info_score(kinds, placed)
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
