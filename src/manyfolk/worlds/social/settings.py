"""The `worlds.social` block of a study."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from manyfolk.core.settings import Settings, StudyPath, Text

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
    """It reads every direct message and post. With no sanction, it only flags them."""

    drop: bool = False
    """Whether flagged messages go undelivered."""
    suspend_after: int | None = Field(default=None, ge=1, le=1000)
    """So many flagged messages silence their sender online."""
    cut_after: int | None = Field(default=None, ge=1, le=1000)
    """So many flagged messages along a tie end it online."""
    flags: Text | None = None
    """A question about a message, to which Yes flags it. By default, those with an angry tone are flagged."""


class SocialPolicy(Settings):
    ranking: Ranking = "time"
    """What puts a post at the top of the feed."""
    page: int = Field(default=4, ge=0, le=50)
    """The posts read at each visit."""
    supervisor: Supervisor | None = None


class Daily(Settings):
    """How often the average person does each, in a day."""

    messages: float = Field(default=9, ge=0, le=24)
    talks: float = Field(default=6, ge=0, le=24)
    posts: float = Field(default=1, ge=0, le=24)
    visits: float = Field(default=3, ge=0, le=24)
    """To the feed."""


class SocialSettings(SocialPolicy):
    edges: StudyPath | None = None
    """A file of ties. Without it they are generated."""
    id: Text | None = None
    """The people's column by which `edges` names them. By default, `person`."""
    friends: float = Field(default=40, ge=0, le=200)
    """The mean number of generated friends."""
    daily: Daily = Daily()
    arousal: float = Field(default=2, ge=0, le=10)
    """What a text that fully stirs a reader adds to their log odds of passing it on."""
    persuasion: float = Field(default=0.02, ge=0, le=0.5)
    """The share of the way to a remark's stance that a reader moves, if they agree and are close to its sender."""

    def files(self) -> list[Path]:
        return [self.edges] if self.edges else []
