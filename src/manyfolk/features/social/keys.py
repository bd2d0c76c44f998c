"""The keys that the social world adds to `worlds`, to a step and to a step's `policy`."""

from manyfolk.core.settings import Mistake, Text
from manyfolk.engine.settings.steps import Step
from manyfolk.engine.settings.study import StudySettings
from manyfolk.engine.settings.worlds import Policy, WorldsSettings
from manyfolk.features.social.settings import NAME, SocialPolicy, SocialSettings


class SocialWorlds(WorldsSettings):
    """The `worlds` block, with the social world's key."""

    social: SocialSettings | None = None
    """Ties, messages and a feed."""


class SocialChanges(Policy):
    """A step's `policy` that may change the social world."""

    social: SocialPolicy | None = None
    """Any of `ranking`, `page` and `supervisor`. Only the keys that are given change."""


class SocialStep(Step):
    """A step that may have people post a story."""

    ACTIONS = ("post",)
    NEEDING_A_WORLD = ("post",)

    post: Text | None = None
    """A story that those picked by `who` post, and others may pass on."""

    @property
    def text(self) -> str | None:
        return self.post or super().text

    @property
    def summary(self) -> str:
        return f"Posted: {self.post}" if self.post else super().summary

    @property
    def acts_over_time(self) -> bool:
        return bool(self.post) or super().acts_over_time

    def check(self) -> None:
        super().check()
        if self.post and not self.who:
            raise Mistake("Say who posts it, such as `who: person < 3`.", "post")


class SocialStudy(StudySettings):
    """A study whose steps may need the social world."""

    def check(self) -> None:
        super().check()
        for number, step in enumerate(self.steps_with(SocialStep)):
            if step.post:
                self.require_world(NAME, "timeline", number, "post")


def stories_of(study: StudySettings) -> list[str]:
    """The different texts that a study's steps post, in order."""
    return list(dict.fromkeys(step.post for step in study.steps_with(SocialStep) if step.post))
