"""Renders the Jinja templates that lie beside a package's code. All text is escaped."""

import re
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from manyfolk.display import words
from manyfolk.display.dots import STYLES


def render(package: str, template: str, **values: Any) -> Markup:
    """A template from the package's folder `templates`. It can also use those of `manyfolk.display`."""
    return Markup(_environment(package).get_template(template).render(**values))


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package), PackageLoader(__package__)])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    for name in ("percent", "points", "chance", "number", "duration", "listing", "quote"):
        environment.filters[name] = getattr(words, name)
    environment.filters |= {"coded": _coded, "stacked": _stacked, "count": "{:,.0f}".format}
    environment.globals |= {"styles": STYLES, "amount": words.amount}
    return environment


def _coded(text: str) -> Markup:
    """Sets `words between backticks` as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _stacked(text: str) -> Markup:
    """Sets the interval of "5 (4 to 6)" in small type, under its estimate."""
    estimate, _, interval = text.rstrip(")").partition(" (")
    return Markup("{}<small>{}</small>").format(estimate, interval)
