"""A map of the US states, as inline SVG that needs no network and no script."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from manyfolk.features.election.presidential import DISTRICTS
from manyfolk.people.states import STATE_NAMES

_TOO_SMALL_TO_LABEL = ("VT", "NH", "MA", "RI", "CT", "NJ", "DE", "MD", "DC")
_GREY, _INK, _WHITE = "#D9DDE3", "#111827", "#FFFFFF"
_SQUARE_WIDTH, _SQUARE_HEIGHT, _SQUARE_GAP, _SQUARES_LEFT = 112, 62, 12, 1940

_SVG = Markup(
    '<svg class="us-map" viewBox="0 0 2070 1230" role="img" aria-label="Map of the US states" font-size="27" '
    'font-weight="600" text-anchor="middle" stroke-linejoin="round"><desc>{}</desc>{}</svg>'
)
_AREA = Markup('<path data-place="{}" d="{}" fill="{}" stroke="{}" stroke-width="{}"><title>{}</title></path>')
# The halo in the state's own colour keeps a label legible where it overhangs the coast.
_LABEL = Markup(
    '<text x="{}" y="{}" dy=".35em" fill="{}" stroke="{}" stroke-width="7" paint-order="stroke" '
    'pointer-events="none">{}</text>'
)


@dataclass(frozen=True)
class Shade:
    """How one state or district is drawn on the map."""

    fill: str
    """A colour, as #RRGGBB."""
    title: str
    """The text shown on hovering."""
    marked: bool = False
    """Whether the place gets a dark outline, and a cross after its label."""


def us_map(shades: Mapping[str, Shade]) -> Markup:
    """Draws the map from shades by postal code, or by district such as NE-2.

    A state with no shade is grey, and a district with none is left out.
    """
    outlines = _outlines()
    states = outlines["states"]
    if unknown := shades.keys() - {*states, *DISTRICTS}:
        raise ValueError(f"The map has no place for {', '.join(sorted(unknown))}.")
    shades = {**{code: Shade(_GREY, STATE_NAMES[code]) for code in states}, **shades}
    squares = _squares([*_TOO_SMALL_TO_LABEL, *(code for code in DISTRICTS if code in shades)])
    # Marked places come last, so that no neighbour covers their outline.
    places = sorted([*states.items(), *squares.items()], key=lambda place: shades[place[0]].marked)
    areas = [_area(code, place["path"], shades[code]) for code, place in places]
    labels = [_label(code, place["label"], shades[code]) for code, place in (states | squares).items()]
    return _SVG.format(outlines["credit"], Markup().join(areas + labels))


@cache
def _outlines() -> dict[str, Any]:
    return json.loads(files("manyfolk").joinpath("data", "us_states.json").read_text("utf-8"))


def _squares(codes: list[str]) -> dict[str, dict[str, Any]]:
    """Squares for small places, in a column off the Atlantic coast, in the same form as the outlines."""
    tops = {code: 150 + row * (_SQUARE_HEIGHT + _SQUARE_GAP) for row, code in enumerate(codes)}
    return {
        code: {
            "path": f"M{_SQUARES_LEFT},{top}h{_SQUARE_WIDTH}v{_SQUARE_HEIGHT}h-{_SQUARE_WIDTH}z",
            "label": [_SQUARES_LEFT + _SQUARE_WIDTH // 2, top + _SQUARE_HEIGHT // 2],
        }
        for code, top in tops.items()
    }


def _area(code: str, path: str, shade: Shade) -> Markup:
    stroke, width = (_INK, 6) if shade.marked else (_WHITE, 2)
    return _AREA.format(code, path, shade.fill, stroke, width, shade.title)


def _label(code: str, point: list[int], shade: Shade) -> Markup:
    return _LABEL.format(*point, _ink_on(shade.fill), shade.fill, f"{code}×" if shade.marked else code)


def _ink_on(fill: str) -> str:
    """The text colour, dark or white, that contrasts more with a fill."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(fill.removeprefix("#")))
    return _INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.2 else _WHITE
