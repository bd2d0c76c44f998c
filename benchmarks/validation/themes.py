"""Measures how well a model codes open answers whose themes are known.

python benchmarks/validation/themes.py [MODEL]
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from manyfolk.core.progress import Progress
from manyfolk.predictors.backends.meter import Meter
from manyfolk.predictors.backends.protocol import DEFAULT_MODEL
from manyfolk.predictors.gateway import TextGateway
from manyfolk.predictors.themes import OTHER, code_texts, find_themes


def main(model: str = DEFAULT_MODEL) -> None:
    gateway = TextGateway.open(model, Meter(), [], Progress(True), Progress(True))
    assert gateway
    for question, by_theme in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        known, texts = zip(*((theme, text) for theme, own in by_theme.items() for text in own), strict=True)
        coded = code_texts(gateway, question, texts, [theme for theme in by_theme if theme != OTHER])
        agreed = sum(one == other for one, other in zip(known, coded, strict=True)) / len(texts)
        by_chance = sum(known.count(theme) * coded.count(theme) for theme in by_theme) / len(texts) ** 2
        kappa = (agreed - by_chance) / (1 - by_chance)
        print(f"{question}\n  given themes: {agreed:.0%} of {len(texts)} agree, and Cohen's kappa is {kappa:.2f}")
        found = find_themes(gateway, question, texts)
        pairs = Counter(zip(code_texts(gateway, question, texts, found), known, strict=True))
        purity = sum(
            max(count for (own, _), count in pairs.items() if own == theme) for theme in {own for own, _ in pairs}
        )
        print(f"  found themes: {', '.join(found)}; {purity / len(texts):.0%} are of their theme's commonest known one")


if __name__ == "__main__":
    main(*sys.argv[1:])
