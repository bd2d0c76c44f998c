"""A fast classifier of authors by their words, trained on the language model's labels for a few of them."""

from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from manyfolk.core.arrays import Floats, Ints
from manyfolk.people.posts.authors import Author
from manyfolk.people.posts.labels import Labels

_FOLDS = 5
_MOST_WORDS = 50_000
_AT_ONCE = 2000
# An author's vector has length 1 and each word little of it, so scikit-learn's usual penalty would flatten everything.
_INVERSE_PENALTY = 30
_LEAST_WEIGHT = 1e-4
# Chinese and Japanese have no spaces, so each of their characters counts as a word, as each emoji does.
_WORD = r"[\u3040-\u9fff\U0001f300-\U0001faff]|[^\W\u3040-\u9fff]+"


class _Classifier:
    """Logistic regression on TF-IDF, fitted to the language model's probabilities so that it learns its doubts too."""

    def __init__(self, authors: Sequence[Author], targets: Sequence[Floats]) -> None:
        """`targets` has probabilities [author, level] for each attribute, with NaN where an author has no label."""
        self._words = TfidfVectorizer(
            token_pattern=_WORD, ngram_range=(1, 2), sublinear_tf=True, max_features=_MOST_WORDS
        )
        features = self._words.fit_transform(_texts(authors))
        self._regressions = []
        for probabilities in targets:
            rows, levels = np.nonzero(~np.isnan(probabilities))
            regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
            self._regressions.append(
                regression.fit(features[rows], levels, probabilities[rows, levels] + _LEAST_WEIGHT)
            )

    def predict(self, authors: Sequence[Author]) -> list[Floats]:
        """The probabilities [author, level] for each attribute."""
        parts = []
        for start in range(0, len(authors), _AT_ONCE):
            features = self._words.transform(_texts(authors[start : start + _AT_ONCE]))
            parts.append([regression.predict_proba(features) for regression in self._regressions])
        return [np.vstack(attribute) for attribute in zip(*parts, strict=True)]


def classify(authors: Sequence[Author], targets: Sequence[Labels]) -> list[Labels]:
    """Every author's labels for each attribute, in the same shares as the model's labels.

    `targets` are the model's labels for the first authors, each of whom is classified by a fit that left them out.
    """
    count = len(targets[0].chosen)
    probabilities = [labels.probabilities for labels in targets]
    parts = [_held_out(authors[:count], probabilities)]
    if rest := authors[count:]:
        parts.append(_Classifier(authors[:count], probabilities).predict(rest))
    return [Labels.in_shares(np.vstack(own), labels.shares) for labels, *own in zip(targets, *parts, strict=True)]


def _held_out(authors: Sequence[Author], targets: Sequence[Floats]) -> list[Floats]:
    """Each author's probabilities from a classifier trained on the other folds. The authors must be in random order."""
    predicted: list[Floats] = [np.empty(probabilities.shape) for probabilities in targets]
    for inside, outside in _folds(len(authors)):
        classifier = _Classifier([authors[i] for i in inside], [probabilities[inside] for probabilities in targets])
        for whole, part in zip(predicted, classifier.predict([authors[i] for i in outside]), strict=True):
            whole[outside] = part
    return predicted


def _folds(count: int) -> Iterator[tuple[Ints, Ints]]:
    fold = np.arange(count) % _FOLDS
    return ((np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(_FOLDS))


def _texts(authors: Sequence[Author]) -> list[str]:
    return ["\n".join(author.posts) for author in authors]
