"""Builds a pool from a file of posts: the language model labels a sample, and a classifier labels the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.arrays import Floats
from manyfolk.core.errors import InputError
from manyfolk.core.folders import cache_folder
from manyfolk.core.progress import Progress
from manyfolk.gateway.asker import Asker
from manyfolk.gateway.cache import AnswerCache
from manyfolk.methods.labelling import ask_model, calibrated
from manyfolk.models.meter import Meter
from manyfolk.models.settings import model_name, open_model
from manyfolk.people.persona import POSTS
from manyfolk.people.pool import PoolAbout
from manyfolk.people.posts_authors import Author, read_authors
from manyfolk.people.posts_file import PostsFile
from manyfolk.people.posts_settings import Levels, PostsSettings
from manyfolk.people.vocabulary import LEVELS, level_column
from manyfolk.study.schema import StudySettings
from manyfolk.validity.agreement import Agreement

_FEWEST_TO_TEACH = 10
_LOPSIDED = 0.9


def pool_from_posts(
    path: Path, settings: PostsSettings, study: StudySettings, progress: Progress
) -> tuple[pl.DataFrame, PoolAbout]:
    if study.model == "none":
        raise InputError("Labelling authors takes a model. Name one, or leave the default.", ("model",))
    named, notes = read_authors(PostsFile(path, settings.author, settings.text), settings, study.seed)
    authors = list(named.values())
    sample = authors[: settings.sample]
    progress.say(f"{len(authors):,} authors pass the filters. The model labels {len(sample):,}.")
    model = open_model(study.model, progress)
    assert model is not None
    asker = Asker(model, AnswerCache(cache_folder()), Meter(study.budget), progress)
    taught = _teach(asker, sample, settings.infer)
    everyone, checks = _classify(authors, taught)

    rest = f", and a classifier trained on those labels did the other {len(authors) - len(sample):,}"
    notes.append(f"{model_name(study.model)} labelled {len(sample):,} authors{rest * (len(authors) > len(sample))}.")
    columns = [pl.Series("weight", np.ones(len(authors)))]
    for (name, levels), labels, probabilities, check in zip(
        settings.infer.items(), taught, everyone, checks, strict=True
    ):
        columns += _columns(name, tuple(levels), probabilities)
        notes += _notes(name, levels, labels, check, classified=len(authors) > len(sample))
    columns += [
        pl.Series("labelled_by", ["model", "classifier"], pl.Categorical).gather(
            (np.arange(len(authors)) >= len(sample)).astype(int)
        ),
        pl.Series("post_count", [author.count for author in authors]),
        pl.Series(POSTS, [author.excerpt() for author in authors]),
    ]
    inferred = tuple(settings.infer)
    return pl.DataFrame(columns), PoolAbout(
        f"authors from {path.name}", inferred, tuple(notes), model_labelled=inferred
    )


def _teach(asker: Asker, authors: Sequence[Author], infer: dict[str, Levels]) -> list[Floats]:
    """[author, level] for each attribute: the labels that the classifier learns from."""
    answers = ask_model(asker, authors, [(name, tuple(levels)) for name, levels in infer.items()])
    return [
        labels if None in levels.values() else calibrated(labels, np.array(list(levels.values())))
        for labels, levels in zip(answers, infer.values(), strict=True)
    ]


def _classify(authors: Sequence[Author], taught: list[Floats]) -> tuple[list[Floats], Sequence[Agreement | None]]:
    """Everyone's probabilities, and how well the classifier matches the model on authors that it has not seen."""
    # scikit-learn takes a second to import, which a mistake in the input should not wait for.
    from manyfolk.people.posts_classifier import Classifier, held_out

    sample, rest = authors[: len(taught[0])], authors[len(taught[0]) :]
    if len(sample) < _FEWEST_TO_TEACH:
        return taught, [None] * len(taught)
    checks = []
    for predicted, labels in zip(held_out(sample, taught), taught, strict=True):
        answered = ~np.isnan(labels[:, 0])
        checks.append(Agreement.of(predicted[answered].argmax(axis=1), labels[answered].argmax(axis=1)))
    if not rest:
        return taught, checks
    return [np.vstack(both) for both in zip(taught, Classifier(sample, taught).predict(rest), strict=True)], checks


def _columns(name: str, levels: tuple[str, ...], probabilities: Floats) -> list[pl.Series]:
    confidence = pl.Series(f"{name}_confidence", probabilities.max(axis=1), pl.Float32, nan_to_null=True)
    each = level_column(name) if levels == LEVELS.get(name) else pl.Series(name, levels, pl.Categorical)
    return [each.gather(pl.Series(probabilities.argmax(axis=1)).set(confidence.is_null(), None)), confidence]


def _notes(name: str, levels: Levels, labels: Floats, check: Agreement | None, classified: bool) -> Iterator[str]:
    answered = labels[~np.isnan(labels[:, 0])]
    if len(answered) < len(labels):
        yield f"The model gave no {name} for {len(labels) - len(answered):,} authors, and theirs is left empty."
    if None not in levels.values():
        yield f"The model's labels for {name} are calibrated to the shares in posts.infer, which are an assumption."
    if check is None:
        return
    yield (
        f"On {name}, the classifier agrees with the model for {check} of {check.count:,} authors that it was not "
        f"trained on. The commonest label would score {check.commonest:.0%}; kappa is {check.kappa:.2f}."
    )
    if check.commonest >= _LOPSIDED and None in levels.values():
        commonest = list(levels)[np.bincount(answered.argmax(axis=1)).argmax()]
        yield (
            f"The model calls {check.commonest:.0%} of authors {commonest}, which may be its bias. If so, give each "
            f"level's expected share in posts.infer.{name}, or use a larger model."
        )
    elif classified and not check.beats_guessing:
        yield f"For {name}, the classifier is not clearly better than that guess. Raise posts.sample, or leave it out."
