"""Sorts the turns on each question of a guide into themes."""

from collections.abc import Iterator, Mapping

import polars as pl

from manyfolk.features.discussion.minutes import Minutes
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.themes import code_texts, find_themes


def coded_turns(gateway: TextGateway, by_arm: Mapping[str, Minutes]) -> Iterator[pl.DataFrame]:
    """Rows of `utterance_themes`, from the first replicate of each arm. The arms share their themes."""
    if not by_arm:
        return
    step = next(iter(by_arm.values())).step
    said = pl.concat(own.turns.with_columns(arm=pl.lit(arm), replicate=0) for arm, own in by_arm.items())
    for place, question in enumerate(step.discuss):
        rows = said.filter(pl.col("round") // step.rounds == place).drop_nulls("text")
        texts = rows["text"].to_list()
        if texts and (themes := find_themes(gateway, question, texts, needed=False)):
            yield rows.with_columns(theme=pl.Series(code_texts(gateway, question, texts, themes), dtype=pl.String))
