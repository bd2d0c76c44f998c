"""A model's cost, for a terminal."""

from typing import TYPE_CHECKING

from manyfolk.cli.app import show_table

if TYPE_CHECKING:
    from manyfolk.engine.cost import Cost


def show_cost(cost: "Cost") -> None:
    from manyfolk.display.words import duration

    rows = [
        ("Prompts", *(f"{count:,}" for count in cost.prompts)),
        ("Tokens", *(f"{count:,}" for count in cost.tokens)),
        ("Model time", *map(duration, cost.model_seconds)),
        ("Money", *(f"${dollars:,.2f}" if cost.priced else "set model.price" for dollars in cost.dollars)),
    ]
    show_table(("", "least", "most"), rows)
