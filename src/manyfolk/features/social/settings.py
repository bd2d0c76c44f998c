"""The `worlds.social` block of a study."""

from typing import Literal

from pydantic import Field

from manyfolk.core.settings import Settings, StudyPath, Text
from manyfolk.engine.settings.worlds import WorldSettings
from manyfolk.features.social.parameters import SocialParameters

NAME = "social"
MEASURES = {
    "messages_sent": "Direct messages sent",
    "talks": "Face-to-face talks",
    "posts_made": "Posts and reposts",
    "posts_read": "Posts read",
    "reach": "Share who know of the study's posts",
    "own_side": "Share of remarks heard from one's own side",
    "tie_strength": "Strength of ties",
}
STATES = ("ties", "suspended", "knows_story")
Ranking = Literal["time", "popularity", "likeness", "difference"]


class Supervisor(Settings):
    """A moderator that reads every direct message and post. With no sanction, it only flags them."""

    drop: bool = False
    """Whether flagged messages go undelivered."""
    suspend_after: int | None = Field(default=None, ge=1, le=1000)
    """After so many flagged messages, nothing more that a sender writes is delivered, and their posts are hidden."""
    cut_after: int | None = Field(default=None, ge=1, le=1000)
    """After so many flagged messages or posts along a tie, it is cut online, both ways."""
    flags: Text | None = None
    """A question about a message, to which Yes flags it. By default, those with an angry tone are flagged."""


class SocialPolicy(Settings):
    """The settings of the feed and its supervisor, which a step of the timeline may change."""

    ranking: Ranking = "time"
    """What tops the feed: the newest, the most reposted, the stance nearest the reader's, or the farthest."""
    page: int = Field(default=4, ge=0, le=50)
    """The posts read at each visit, from those that ties have made since the last, up to a day ago."""
    supervisor: Supervisor | None = None
    """A moderator that has the model flag messages, and may act on them."""


class DailyRates(Settings):
    """How often the average person sends a message, talks, posts and visits the feed, in a day."""

    messages: float = Field(default=9, ge=0, le=24)
    """Direct messages sent."""
    talks: float = Field(default=6, ge=0, le=24)
    """Talks face to face. One happens only if a tie is in the same place."""
    posts: float = Field(default=1, ge=0, le=24)
    """Posts written."""
    visits: float = Field(default=3, ge=0, le=24)
    """Visits to the feed."""


class SocialSettings(SocialPolicy, WorldSettings):
    """The social world's ties, how often people speak, and its feed as it begins."""

    measures = MEASURES
    states = STATES

    edges: StudyPath | None = None
    """A file of ties. Without it they are generated."""
    id: Text | None = None
    """The people's column by which `edges` names them. By default, `person`."""
    friends: float = Field(default=40, ge=0, le=200)
    """The mean number of generated friends."""
    daily: DailyRates = DailyRates()
    """How often the average person does each thing, in a day."""
    arousal: float = Field(default=SocialParameters.arousal, ge=0, le=10)
    """What a text that fully stirs a reader adds to their log odds of passing it on."""
    persuasion: float = Field(default=SocialParameters.persuasion, ge=0, le=0.5)
    """A close tie's remark has this share of the effect that it would have in an experiment."""

    @property
    def parameters(self) -> SocialParameters:
        return SocialParameters(arousal=self.arousal, persuasion=self.persuasion)
