"""How alike sentences are in meaning."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from manyfolk.core.arrays import Floats
from manyfolk.core.folders import cache_folder
from manyfolk.predictors.backends import embedding
from manyfolk.predictors.cache import AnswerCache, Cache

Embed = Callable[[Sequence[str]], list[list[float]]]


class Similarity:
    """Compares texts by their embeddings, which are cached so that a repeated run loads no weights."""

    def __init__(self, cache: Cache, embed: Embed | None = None) -> None:
        self._cache = cache
        self._embed = embed or embedding.Embedder().embed
        self.vectors: dict[str, list[float]] = {}
        """Every embedding that this run has used, by cache key."""

    @classmethod
    def open(cls) -> "Similarity":
        """A `Similarity` that uses the user's cache."""
        return cls(AnswerCache(cache_folder()))

    def __call__(self, query: str, texts: Sequence[str]) -> Floats:
        """The cosine of each text with the query."""
        keys = {
            text: hashlib.sha256(json.dumps([embedding.NAME, text]).encode()).hexdigest() for text in (query, *texts)
        }
        self._fetch({key: text for text, key in keys.items() if key not in self.vectors})
        vectors = np.array([self.vectors[keys[text]] for text in (query, *texts)])
        return vectors[1:] @ vectors[0]

    def _fetch(self, texts: Mapping[str, str]) -> None:
        if not texts:
            return
        self.vectors |= self._cache.get(list(texts))
        if new := [key for key in texts if key not in self.vectors]:
            self.vectors |= self._cache.put(dict(zip(new, self._embed([texts[key] for key in new]), strict=True)))
