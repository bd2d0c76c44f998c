"""Chooses the published results on which `manyfolk check-model` calibrates a model.

Usage: python tools/choose_known_questions.py DATA_FOLDER

They come from the two sources whose terms allow it. It writes each question's wording, its overall shares, and how
those change along each axis.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from question_bank import is_about_votes, real_question, real_rows
from surveys import PACKAGE_DATA

from manyfolk.core.randomness import generator
from manyfolk.predictors.calibrated.axes import US_AXES

CREDIT = (
    "National Financial Well-Being Survey 2016, Consumer Financial Protection Bureau, public domain. Polls by "
    "FiveThirtyEight, one of them with Ipsos, 2014 to 2020, CC BY 4.0. Shares and slopes were computed from their data."
)
MOST_FROM_A_SURVEY = {"538 Ipsos nonvoters": 70, "CFPB Financial Well-Being 2016": 30}
MOST_FROM_OTHERS = 4
MOST_WORDS = 70
LEAST_ANSWERED = 0.8
"""A question that fewer answered may have been put only to some kinds of people."""


def main() -> None:
    folder = Path(sys.argv[1])
    rows = [row for row in real_rows(folder) if row["source"] in ("CFPB", "FiveThirtyEight")]
    taken: Counter[str] = Counter()
    lines = []
    for row in (rows[place] for place in generator("known questions").permutation(len(rows))):
        question = real_question(folder, row)
        short = len(" ".join([question.text, *question.options]).split()) <= MOST_WORDS
        wanted = taken[row["survey"]] < MOST_FROM_A_SURVEY.get(row["survey"], MOST_FROM_OTHERS)
        if short and wanted and row["answered"] >= LEAST_ANSWERED and not is_about_votes(question):
            taken[row["survey"]] += 1
            slopes = {
                axis.name: [float(f"{slope:.2g}") for slope in own]
                for axis, own in zip(US_AXES, question.slopes, strict=True)
                if not np.isnan(own[0])
            }
            facts = {"text": question.text, "options": question.options, "shares": question.shares.round(3).tolist()}
            lines.append(json.dumps(facts | {"size": question.size, "slopes": slopes}))
    listed = ",\n".join(sorted(lines))
    text = f'{{"credit": {json.dumps(CREDIT)}, "questions": [\n{listed}\n]}}\n'
    (PACKAGE_DATA / "known_questions.json").write_text(text, encoding="utf-8")
    print(dict(taken))


if __name__ == "__main__":
    main()
