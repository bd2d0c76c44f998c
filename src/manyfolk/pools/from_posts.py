"""Builds a pool from a file of posts: the language model labels a sample, and a classifier labels the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.progress import Progress
from manyfolk.engine.settings.study import StudySettings
from manyfolk.people.persona import POSTS
from manyfolk.people.pool import PoolAbout
from manyfolk.people.posts.authors import Author, read_authors
from manyfolk.people.posts.file import PostsFile
from manyfolk.people.posts.labels import Labels
from manyfolk.people.posts.settings import LevelShares, PostsSettings
from manyfolk.people.vocabulary import LEVELS, level_column
from manyfolk.pools.labelling import ask_model
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.server.consent import DataFile
from manyfolk.predictors.backends.settings import model_name
from manyfolk.predictors.gateway import TextGateway
from manyfolk.stats.agreement import Agreement

_FEWEST_TO_TRAIN = 10
_LOPSIDED = 0.9
"""The share of authors with one label from which the model is suspected of bias."""


def pool_from_posts(
    path: Path, settings: PostsSettings, study: StudySettings, progress: Progress
) -> tuple[pl.DataFrame, PoolAbout]:
    """The table of a pool with a row for each author in a file of posts, and the pool's metadata."""
    if study.model == "none":
        raise InputError("Labelling authors takes a model. Name one, or leave the default.", ("model",))
    named, notes = read_authors(PostsFile(path, settings.author, settings.text), settings, study.seed)
    authors = list(named.values())
    sample = authors[: settings.sample]
    progress.say(f"{len(authors):,} authors pass the filters. The model labels {len(sample):,}.")
    gateway = TextGateway.open(study.model, Meter(study.budget), [DataFile(path)], progress, progress)
    assert gateway is not None
    by_model = _label_by_model(gateway, sample, settings.infer)
    everyone, checks = _classify(authors, by_model)

    classified = len(authors) - len(sample)
    rest = f", and a classifier trained on those labels did the other {classified:,}" if classified else ""
    notes.append(f"{model_name(study.model)} labelled {len(sample):,} authors{rest}.")
    columns = [pl.Series("weight", np.ones(len(authors)))]
    for (name, levels), model_labels, labels, check in zip(
        settings.infer.items(), by_model, everyone, checks, strict=True
    ):
        columns += _columns(name, tuple(levels), labels)
        notes += _notes(name, levels, model_labels, check, classified=classified > 0)
    if unchecked := [name for name, levels in settings.infer.items() if None in levels.values()]:
        notes.append(
            f"The shares of {', '.join(unchecked)} are the model's own, and a small model's can be far off. Where you "
            "know them roughly, give them in posts.infer."
        )
    columns += [
        pl.Series("labelled_by", ["model", "classifier"], pl.Categorical).gather(
            (np.arange(len(authors)) >= len(sample)).astype(int)
        ),
        pl.Series("post_count", [author.count for author in authors]),
    ]
    if settings.keep_text or (settings.keep_text is None and not settings.sensitive):
        columns.append(pl.Series(POSTS, [author.excerpt() for author in authors]))
        notes.append(f"{POSTS} quotes the authors, so a search can find them. Guard the pool, and its runs.")
    elif settings.keep_text is None:
        notes.append(
            "The posts were left out of the pool, since a search for one could tie its author to a guess at their "
            f"{', '.join(settings.sensitive)}. To keep some as {POSTS}, build it with --set posts.keep_text=true."
        )
    inferred = tuple(settings.infer)
    return pl.DataFrame(columns), PoolAbout(
        f"authors from {path.name}", inferred, tuple(notes), model_labelled=inferred
    )


def _label_by_model(gateway: TextGateway, authors: Sequence[Author], infer: dict[str, LevelShares]) -> list[Labels]:
    """The model's labels for each attribute, calibrated to the expected shares where the user gave them."""
    answers = ask_model(gateway, authors, [(name, tuple(levels)) for name, levels in infer.items()])
    return [
        Labels.likeliest(own) if None in levels.values() else Labels.calibrated(own, np.array(list(levels.values())))
        for own, levels in zip(answers, infer.values(), strict=True)
    ]


def _classify(authors: Sequence[Author], by_model: list[Labels]) -> tuple[list[Labels], Sequence[Agreement | None]]:
    """Everyone's labels, and how well the classifier matches the model on authors that it has not seen."""
    # scikit-learn takes a second to import, which a mistake in the input should not wait for.
    from manyfolk.people.posts.classifier import classify

    if len(authors) < _FEWEST_TO_TRAIN:
        return by_model, [None] * len(by_model)
    everyone, checks = [], []
    for labels, model_labels in zip(classify(authors, by_model), by_model, strict=True):
        answered = np.flatnonzero(model_labels.known)
        checks.append(Agreement.of(labels.chosen[answered], model_labels.chosen[answered]))
        everyone.append(labels.replacing(model_labels))
    return everyone, checks


def _columns(name: str, levels: tuple[str, ...], labels: Labels) -> list[pl.Series]:
    """The pool's two columns for an attribute: each author's level, and the confidence in it."""
    confidence = pl.Series(f"{name}_confidence", labels.confidence, pl.Float32, nan_to_null=True)
    each = level_column(name) if levels == LEVELS.get(name) else pl.Series(name, levels, pl.Categorical)
    return [each.gather(pl.Series(labels.chosen).set(confidence.is_null(), None)), confidence]


def _notes(
    name: str, levels: LevelShares, model_labels: Labels, check: Agreement | None, classified: bool
) -> Iterator[str]:
    """Notes on how far an attribute's labels can be trusted."""
    if unanswered := (~model_labels.known).sum():
        yield f"The model gave no {name} for {unanswered:,} authors, and theirs is left empty."
    if None not in levels.values():
        yield f"The model's labels for {name} are calibrated to the shares in posts.infer, which are an assumption."
    if check is None:
        return
    yield (
        f"On {name}, the classifier agrees with the model for {check} of {check.count:,} authors that it was not "
        f"trained on. The commonest label would score {check.commonest:.0%}; kappa is {check.kappa:.2f}."
    )
    if check.commonest >= _LOPSIDED and None in levels.values():
        commonest = list(levels)[model_labels.shares.argmax()]
        yield f"The model calls {check.commonest:.0%} of authors {commonest}, which may be its bias."
    elif classified and not check.beats_guessing:
        yield f"For {name}, the classifier is not clearly better than that guess. Raise posts.sample, or leave it out."
