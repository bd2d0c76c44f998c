"""How arms are named. One that a sweep of a single name makes, such as `price=5`, also goes by its value."""

from collections.abc import Sequence

from manyfolk.people.labels import same_name


def swept_value(arm: str) -> str:
    """What follows the name of the sweep, or the whole name of any other arm."""
    return arm.partition("=")[2] or arm


def arm_named(label: str, arms: Sequence[str]) -> str | None:
    """The arm that a label means, apart from case and spacing."""
    values = list(map(swept_value, arms))
    value = same_name(label, values)
    return same_name(label, arms) or (arms[values.index(value)] if value else None)
