"""Picks people of a finished run by who they are and by what they answered."""

import polars as pl

from manyfolk.core.errors import InputError
from manyfolk.core.randomness import by_weight
from manyfolk.engine.results.run import FinishedRun
from manyfolk.people.conditions import select_somebody, with_parts_quoted
from manyfolk.store.run_folder import RunFolder


def find_people(run: FinishedRun, who: str | None, count: int, arm: str | None, replicate: int) -> list[int]:
    """The numbers of up to `count` people who meet a condition, drawn by weight. A larger count only adds more."""
    if count < 1:
        raise InputError(f"The count is {count}. Ask for at least one person.")
    folder, study = run.folder, run.study
    in_replicate = (pl.col("arm") == run.checked_arm(arm, replicate)) & (pl.col("replicate") == replicate)
    people = folder.table("people")
    if who is not None:
        who = with_parts_quoted(who)
        people = people.filter(select_somebody(_with_answers(people, folder, in_replicate, who), who, (), "this run"))
    ids = people["person"].to_numpy()
    return ids[by_weight(ids, people["weight"].to_numpy(), study.seed, "interviewees")[:count]].tolist()


def _with_answers(people: pl.DataFrame, folder: RunFolder, in_replicate: pl.Expr, who: str) -> pl.DataFrame:
    """The people with a column for each measure, which holds their latest answer if the condition names it."""
    asked = folder.table("answers", in_replicate, pl.col("person") == 0).group_by("measure", maintain_order=True)
    for measure, time in asked.agg(pl.col("time").max()).iter_rows():
        name = f"{measure}_answer" if measure.casefold() in map(str.casefold, people.columns) else measure
        if name.casefold() not in who.casefold():
            # A million answers are not worth reading, but the name can still be suggested for a misspelt one.
            people = people.with_columns(pl.lit(None, pl.String).alias(name))
            continue
        answers = folder.table("answers", in_replicate, pl.col("measure") == measure, pl.col("time") == time)
        words = answers["answer"].alias(name)
        numbers = words.cast(pl.Float64, strict=False)
        column = numbers if numbers.count() == words.count() > 0 else words
        people = people.join(answers.select("person", column), on="person", how="left", maintain_order="left")
    return people
