"""The social world: people write to each other, talk when they meet, and read a feed."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
import polars as pl

from manyfolk.core.arrays import Flags, Ints
from manyfolk.core.clock import DAY, HOUR, TICK
from manyfolk.engine.simulation.feature_world import FeatureWorld, Probe
from manyfolk.engine.simulation.life import Life
from manyfolk.features.social import probes
from manyfolk.features.social.befriending import Befriending
from manyfolk.features.social.catalogue import Catalogue
from manyfolk.features.social.circles import generate_ties
from manyfolk.features.social.decisions import DECISIONS
from manyfolk.features.social.delivery import MESSAGE, POST, READ, REPOST, TALK, Delivery
from manyfolk.features.social.edge_list import read_ties
from manyfolk.features.social.feed import Feed
from manyfolk.features.social.influence import Influence
from manyfolk.features.social.parameters import SocialParameters
from manyfolk.features.social.replying import Replying
from manyfolk.features.social.settings import NAME, SocialSettings
from manyfolk.features.social.speaking import Speaking
from manyfolk.features.social.supervisor import Supervision
from manyfolk.features.social.ties import Ties
from manyfolk.minds.columns import Columns
from manyfolk.minds.minds import cue_questions
from manyfolk.minds.responses import stages_of
from manyfolk.predictors.question import Question
from manyfolk.store.tables import Rows


class Social(FeatureWorld):
    """The social network as a world. It holds one replicate at a time."""

    name, trait = NAME, "messages_sent"
    states = ("suspended", *(state for decision in DECISIONS for state in decision.states))
    lasting_states = ("ties",)
    ties: Ties
    """Those with which every replicate begins."""

    def __init__(
        self, settings: SocialSettings, describe: Sequence[str], stories: Sequence[str], spotlight: Ints
    ) -> None:
        self.settings, self.stories, self._describe, self._spotlight = settings, stories, describe, spotlight

    def start(self, life: Life) -> None:
        settings = self.settings
        before = set(life.columns)
        # Ties may follow another world's households and workplaces, so they wait for the first replicate.
        if not hasattr(self, "ties"):
            self.ties = self._first_ties(life)
        life.policies[NAME] = settings
        ties = self._ties_now = copy(self.ties)
        self._befriending = Befriending(life, ties)
        life.ties, life.introduce = lambda: ties.ends, self._befriending.introduce
        self.words = Catalogue(life, self.stories)
        self._influence = Influence(life, self.words)
        self._supervision = Supervision(life, ties, self.words)
        self.delivery = Delivery(life, ties, self._influence, self._supervision)
        self.feed = Feed(life, ties, self.words, self._influence, self._supervision, self.delivery)
        self._speaking = Speaking(life, ties, self.words, settings.daily)
        self._replying = Replying(life, ties, self.words, self.delivery, self._spotlight)
        life.private |= life.columns.keys() - {*before, "suspended"}

    def act(self, life: Life) -> None:
        if not life.since_dawn:
            self.words.write_own(self._spotlight)
        self._speaking.draw_urges()

    def settle(self, life: Life) -> None:
        speaking = self._speaking
        if life.columns["urges"].any():
            for urge, kind in (("messages", MESSAGE), ("talks", TALK)):
                rows, links = speaking.partners(urge, self._influence.first_attitudes)
                words = speaking.words(urge, rows)
                arrived = self.delivery.send(kind, rows, links, words)
                if kind == MESSAGE:
                    self._replying.note(rows[arrived], links[arrived], words[arrived])
                else:
                    self._befriending.introduce(speaking.strangers(rows))
            visitors, posters = speaking.wanting("visits"), speaking.wanting("posts")
            self.feed.visit(visitors, life.uniform_draw(visitors, "repost", life.second))
            self.feed.publish(POST, posters, speaking.words("posts", posters))
            life.mark_exposed(NAME, ("ranking", "page"), visitors)
        self._replying.answer()
        if (life.second + TICK) % HOUR == 0:
            self._influence.pass_an_hour()
            self.delivery.record()

    def follow_edit(self, life: Life, rows: Ints, before: pl.DataFrame, attributes: Collection[str]) -> None:
        life.columns["voice"] = stages_of(life.people)

    def post(self, life: Life, rows: Ints, story: str) -> None:
        """Has these people post one of the study's stories."""
        self._influence.author(rows, self.stories.index(story))
        self.feed.publish(POST, rows, np.full(len(rows), self.stories.index(story)))

    def know_of(self, life: Life, story: str) -> Flags:
        """Whether each person knows one of the study's stories."""
        return life.columns["knows"][:, self.stories.index(story)]

    def end_period(self, life: Life) -> None:
        columns, ties = life.columns, self._ties_now
        self.delivery.end_day(life.since_dawn / DAY or 1)
        for name, kinds in (
            ("messages_sent", [MESSAGE]),
            ("talks", [TALK]),
            ("posts_made", [POST, REPOST]),
            ("posts_read", [READ]),
        ):
            life.measure(name, columns["exchanges"][:, kinds].sum(axis=1))
        life.measure("reach", columns["knows_story"])
        with np.errstate(invalid="ignore"):
            life.measure("own_side", columns["remarks_heard"][:, 1] / columns["remarks_heard"].sum(axis=1))
            life.measure("tie_strength", ties.totals(life.shared["strength"]) / ties.degrees)
        columns["exchanges"][:], columns["remarks_heard"][:] = 0, 0
        self._befriending.end_day()

    def state(self) -> Columns:
        return {"new ties": self._befriending.formed}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._befriending.add(state["new ties"])

    def finish(self, life: Life) -> None:
        self.delivery.record()
        life.add_rows("words", self.words.table().with_columns(flagged=self._supervision.flagged(slice(None))))

    def shared_rows(self) -> Rows:
        yield "ties", self.ties.table()

    def count_interactions(self, table: str, rows: pl.DataFrame) -> dict[str, int]:
        return dict(rows.filter("delivered")["kind"].value_counts().rows()) if table == "messages" else {}

    def about(self) -> dict[str, Any]:
        return self.ties.shape()

    def stage_questions(self) -> Iterator[tuple[Question, bool]]:
        return ((question, False) for decision in DECISIONS for question in cue_questions(decision))

    def probes(self, life: Life, changed: Collection[str]) -> list[Probe]:
        services, supervisor = life.minds.services, life.policies[NAME].supervisor
        found: list[Probe] = []
        if services and {"ranking", "page"}.intersection(changed):
            found += probes.of_remarks(life.minds, self.words)
        if services and supervisor and "supervisor" in changed:
            found += probes.of_flags(services, self.words, supervisor.flags)
        return found

    def _first_ties(self, life: Life) -> Ties:
        settings = self.settings
        if settings.edges:
            return read_ties(settings.edges, settings.id, life.people, life.seed)
        # A topic that is named `household` or `job` holds attitudes, and not places.
        columns = {name: values for name, values in life.columns.items() if name not in life.minds.topics}
        homophily = life.parameters[SocialParameters].homophily
        return generate_ties(life.people, self._describe, columns, settings.friends, homophily, life.seed)
