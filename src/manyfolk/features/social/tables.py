"""The tables that the social world fills."""

from manyfolk.engine.tables import AT_A_MOMENT, IN_A_REPLICATE, OF_A_PERSON
from manyfolk.store.tables import Table, typed

TABLES = (
    Table("ties", typed(whole="source target") | typed("kind", real="strength"), simulated=True, long=True),
    Table(
        "messages",
        IN_A_REPLICATE | AT_A_MOMENT | typed("kind", "sender recipient words", flag="delivered"),
        per_replicate=True,
        long=True,
        bulky=True,
    ),
    Table(
        "words",
        IN_A_REPLICATE | typed(whole="words") | typed("text topic", real="stance arousal", flag="flagged"),
        per_replicate=True,
    ),
    Table("new_ties", IN_A_REPLICATE | AT_A_MOMENT | typed(whole="source target"), per_replicate=True),
    Table("moderation", OF_A_PERSON | AT_A_MOMENT | typed("action", "other"), per_replicate=True),
)
