"""Scores the party that a pool from posts gives US senators against their real one, held out by author.

Usage: python benchmarks/validation/senators.py senator_tweets.csv [--set KEY=VALUE]...

The file has the columns user, party and text. The model sees no true label. The classifier is scored in five folds,
each senator by a fit to the labels of the others.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.core.randomness import generator
from manyfolk.people.posts.authors import read_authors
from manyfolk.people.posts.classifier import classify
from manyfolk.people.posts.file import PostsFile
from manyfolk.people.posts.labels import Labels
from manyfolk.people.vocabulary import LEVELS
from manyfolk.pools.labelling import ask_model
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.settings import open_model
from manyfolk.predictors.cache import AnswerCache
from manyfolk.predictors.client import CachedModelClient
from manyfolk.predictors.gateway import TextGateway
from manyfolk.stats.agreement import Agreement
from manyfolk.study.posts import CheckedPosts

PARTIES = ("Democrat", "Republican")
# One person's two accounts must not fall on both sides of a fold.
SAME_PERSON = {"GrahamBlog": "LindseyGrahamSC", "KamalaHarris": "SenKamalaHarris", "SenBennetCO": "SenatorBennet"}


def read_senators(path, checked):
    posts = pl.read_csv(path, infer_schema=False).filter(pl.col("party").is_in(PARTIES))
    posts = posts.with_columns(pl.col("user").replace(SAME_PERSON))
    with tempfile.TemporaryDirectory() as folder:
        posts.select("user", "text").write_csv(file := Path(folder, path.name))
        authors, notes = read_authors(PostsFile(file), checked.posts, checked.study.settings.seed)
    print(*notes, sep="\n")
    parties = dict(posts.select("user", "party").iter_rows())
    return list(authors.values()), np.array([PARTIES.index(parties[name]) for name in authors])


def area_under_curve(scores, truth):
    resamples = generator("senators").integers(len(truth), size=(1000, len(truth)))
    low, high = np.quantile([roc_auc_score(truth[rows], scores[rows]) for rows in resamples], [0.025, 0.975])
    return f"{roc_auc_score(truth, scores):.2f} ({low:.2f}-{high:.2f})"


def main():
    checked = CheckedPosts.load(None, [word for word in sys.argv[2:] if word != "--set"])
    study, progress = checked.study.settings, Progress(True)
    authors, truth = read_senators(Path(sys.argv[1]), checked)
    meter = Meter(study.budget)
    client = CachedModelClient(open_model(study.model, progress), AnswerCache(cache_folder()), meter, progress)
    (usual,) = ask_model(TextGateway(client), authors, [("party", LEVELS["party"])])
    # The two parties first, so that every method numbers them alike.
    usual = Labels.likeliest(usual[:, np.argsort([level not in PARTIES for level in LEVELS["party"]], kind="stable")])
    from_usual, from_truth = classify(authors, [usual, Labels(np.eye(2)[truth], truth)])
    print(f"{len(truth)} senators, {truth.sum()} Republican. Spent {meter.spent} in {client.model_seconds:.0f} s.")

    methods = [
        ("the commonest party", Labels.likeliest(np.tile(np.bincount(truth) / len(truth), (len(truth), 1))), None),
        ("model, four usual levels", usual, None),
        ("  classifier", from_usual, usual),
        ("classifier on the true labels", from_truth, None),
    ]
    print(f"\n{'':34}{'accuracy':28}{'AUC':19}{'Republican':12}{'confidence':12}agreement with its teacher")
    for name, given, teacher in methods:
        probabilities, labels, confidence = given.probabilities, given.chosen, given.confidence.mean()
        area = area_under_curve(probabilities[:, 1] / probabilities[:, :2].sum(axis=1), truth)
        row = f"{name:34}{Agreement.of(labels, truth)!s:28}{area:19}{np.mean(labels == 1):<12.0%}{confidence:<12.2f}"
        if teacher is not None:
            found = Agreement.of(labels, teacher.chosen)
            row += f"{found}; commonest {found.commonest:.0%}; kappa {found.kappa:.2f}"
        print(row)


if __name__ == "__main__":
    main()
