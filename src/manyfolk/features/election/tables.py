"""The tables that an election fills."""

from manyfolk.store.tables import Table, typed

TABLES = (
    Table(
        "regions",
        typed("region option arm method", real="share low high win_probability")
        | typed(whole="seats", real="tipping_probability"),
    ),
    Table(
        "winners", typed("option arm method", real="share win_probability") | typed(whole="seats seats_low seats_high")
    ),
    Table("seats", typed("option arm method", "seats", "probability")),
    Table(
        "scores",
        typed("method", "regions called", "share_error coverage")
        | typed(whole="battlegrounds battlegrounds_called", real="battleground_error")
        | typed(real="error_saved saved_low saved_high remembered"),
    ),
)
