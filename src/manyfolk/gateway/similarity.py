"""How alike sentences are in meaning."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.gateway.cache import AnswerCache
from manyfolk.models import embedding


class Similarity:
    """Embeddings are cached beside the answers, so a repeated run loads no weights for them either."""

    def __init__(self, cache: AnswerCache) -> None:
        self._cache, self._embedder = cache, embedding.Embedder()

    def __call__(self, query: str, texts: Sequence[str]) -> Floats:
        """The cosine of each text with the query."""
        keys = {
            text: hashlib.sha256(json.dumps([embedding.NAME, text]).encode()).hexdigest() for text in (query, *texts)
        }
        known = self._cache.get(list(keys.values()))
        if new := [text for text, key in keys.items() if key not in known]:
            known |= self._cache.put(dict(zip(map(keys.__getitem__, new), self._embedder.embed(new), strict=True)))
        vectors = np.array([known[keys[text]] for text in (query, *texts)])
        return vectors[1:] @ vectors[0]
