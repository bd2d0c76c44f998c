"""The settings for a pool from posts: the `posts` keys, and a study's model, budget and seed."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import ValidationError

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.explain import explain
from manyfolk.people.posts.settings import PostsSettings
from manyfolk.study.document import Document
from manyfolk.study.study import CheckedStudy

_STUDY_KEYS = ("model", "budget", "seed")


@dataclass(frozen=True)
class CheckedPosts:
    """The checked settings for building a pool from posts, with the study that gives their model."""

    posts: PostsSettings
    study: CheckedStudy
    document: Document

    @classmethod
    def load(cls, study: str | None, assignments: Sequence[str]) -> "CheckedPosts":
        document, of_study = Document("the settings", {}), []
        for assignment in assignments:
            name = assignment.partition("=")[0].strip()
            if name.split(".")[0] == "posts":
                document.override(assignment)
            elif name.split(".")[0] in _STUDY_KEYS:
                of_study.append(assignment)
            else:
                keys = [*(f"posts.{key}" for key in PostsSettings.model_fields), *_STUDY_KEYS]
                raise InputError(f"--set {name}: this is not a key that --posts reads. {suggest(name, keys)}")
        try:
            posts = PostsSettings.model_validate(document.data.get("posts") or {})
        except ValidationError as error:
            found = (document.error(message, ("posts", *key)) for message, key in explain(error, PostsSettings))
            raise InputError("\n".join(map(str, found))) from None
        return cls(posts, CheckedStudy.load(study or {}, assignments=of_study, people_only=True), document)

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Says which setting a later mistake lies in."""
        try:
            yield
        except InputError as error:
            document = self.document if error.key[:1] == ("posts",) else self.study.document
            raise document.error(str(error), error.key) if error.key else error from None
