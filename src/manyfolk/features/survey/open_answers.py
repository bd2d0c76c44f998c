"""Codes the answers to an open question, simulated and real, into themes, and counts those by subgroup."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from manyfolk.features.survey.plan import SurveyPlan
from manyfolk.features.survey.script import ScheduledQuestion
from manyfolk.predictors.backends.protocol import Request
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.themes import code_texts, coding_choices, find_themes, finding_prompt
from manyfolk.stats.subgroups import Subgroups
from manyfolk.store.tables import TableWriter

SIMULATED, REAL = "simulated", "human"
_WORDS_WRITTEN = 45


def record_open_answers(
    plan: SurveyPlan, gateway: TextGateway, scheduled: ScheduledQuestion, texts: pl.DataFrame, tables: TableWriter
) -> None:
    """Adds the rows of `texts`, `human_texts` and `themes`. Themes are found in the humans' words, if there are any."""
    question, humans = scheduled.question, _human_texts(plan, scheduled)
    written = texts.filter(pl.col("text").is_not_null())
    everyone = plan.people[written["person"]].with_columns(
        written["text"].alias("(text)"), written["arm"].alias("(arm)"), weight=1.0
    )
    sources = {REAL: humans, SIMULATED: everyone}
    found = {source: own for source, own in sources.items() if own is not None and own.height}
    if not (found and (question.themes or humans is not None)):
        tables.add("texts", texts)
        return
    themes = question.themes
    if not isinstance(themes, tuple):
        themes = find_themes(gateway, question.text, next(iter(found.values()))["(text)"].to_list())
    labels = {"measure": pl.lit(scheduled.name), "time": pl.lit(scheduled.time)}
    for source, own in found.items():
        codes = pl.Series("(theme)", code_texts(gateway, question.text, own["(text)"].to_list(), themes), pl.String)
        for (arm,), rows in own.with_columns(codes).drop_nulls("(theme)").group_by("(arm)", maintain_order=True):
            tables.add(
                "themes", _counts(plan, rows, themes).with_columns(**labels, arm=pl.lit(arm), source=pl.lit(source))
            )
        if source == REAL:
            tables.add("human_texts", own.select(arm="(arm)", text="(text)", theme=codes, **labels))
        else:
            coded = written.select("person", "arm", theme=codes)
            texts = texts.drop("theme").join(coded, ["person", "arm"], "left", maintain_order="left")
    tables.add("texts", texts)


def likely_coding(plan: SurveyPlan, scheduled: ScheduledQuestion, writers: int) -> Iterator[Request]:
    """Requests as large as those that the coding will make, for an estimate of the cost."""
    question, humans = scheduled.question, _human_texts(plan, scheduled)
    if question.themes or humans is not None:
        texts = [] if humans is None else humans["(text)"].to_list()
        texts += [f"{number} " + "word " * _WORDS_WRITTEN for number in range(writers)]
        themes = question.themes
        if not isinstance(themes, tuple):
            themes = tuple(f"Theme {number}" for number in range(6))
            yield finding_prompt(question.text, texts)
        yield from coding_choices(question.text, texts, themes)


def _human_texts(plan: SurveyPlan, scheduled: ScheduledQuestion) -> pl.DataFrame | None:
    """Humans answered once, so their words go with the last time that the question is asked."""
    is_last = scheduled is [own for own in plan.script.schedule if own.name == scheduled.name][-1]
    return plan.humans.texts.get(scheduled.name) if plan.humans and is_last else None


def _counts(plan: SurveyPlan, rows: pl.DataFrame, themes: Sequence[str]) -> pl.DataFrame:
    names, groups = list(dict.fromkeys([*themes, *rows["(theme)"]])), Subgroups(plan.groups, rows)
    chosen = (rows["(theme)"].to_numpy()[:, None] == np.array(names, object)).astype(float)
    columns = {
        "subgroup": np.repeat(groups.labels, len(names)),
        "theme": names * len(groups.labels),
        "count": (groups.members @ chosen).ravel(),
        "base": np.repeat(groups.counts, len(names)),
        "share": groups.means(chosen).ravel(),
    }
    return pl.DataFrame(columns).filter(pl.col("base") > 0)
