"""What the social world adds to the app's portrait of one person."""

from datetime import datetime

import polars as pl

from manyfolk.engine.results.run import FinishedRun

_MOST_ROWS = 6
_SHOWN_KINDS = ("message", "talk", "post", "repost")


def messages_and_ties(run: FinishedRun, person: int, in_replicate: pl.Expr, now: datetime) -> dict[str, pl.DataFrame]:
    """A person's latest messages and strongest ties, by the title of each list."""
    ties = run.table("ties", (pl.col("source") == person) | (pl.col("target") == person))
    closest = ties.sort("strength", descending=True).head(_MOST_ROWS)
    other = pl.when(pl.col("source") == person).then("target").otherwise("source")
    return {
        "Latest messages": _latest_messages(run, person, in_replicate, now),
        f"Closest of {ties.height} ties": closest.select(person=other, text="kind"),
    }


def _latest_messages(run: FinishedRun, person: int, in_replicate: pl.Expr, now: datetime) -> pl.DataFrame:
    is_sender = pl.col("sender") == person
    messages = run.table(
        "messages",
        in_replicate,
        pl.col("time") <= now,
        pl.col("kind").is_in(_SHOWN_KINDS),
        is_sender | (pl.col("recipient") == person),
        pl.col("delivered"),
    )
    latest = messages.tail(_MOST_ROWS).join(run.table("words", in_replicate), "words", maintain_order="left")
    with_whom = pl.when(is_sender).then(pl.format(" to {}", "recipient")).otherwise(pl.format(" from {}", "sender"))
    return latest.select("time", text=pl.format("{}{}: {}", "kind", with_whom.fill_null(""), "text"))
