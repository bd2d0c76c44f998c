"""Writes the experiments on which `manyfolk check-model` measures a model's predicted effects.

Usage: python tools/choose_known_experiments.py DATA_FOLDER

Their own wording may not be passed on. retold_experiments.jsonl has each in other words, which a language model wrote
without seeing any result. This adds each arm's real mean and its standard error.
"""

import json
import sys
from pathlib import Path

from experiment_bank import real_arms
from surveys import PACKAGE_DATA

CREDIT = (
    "Results of experiments by many investigators, from Time-sharing Experiments for the Social Sciences and the "
    "replications of Coppock and of Mullinix and colleagues, as compiled by Hewitt, Ashokkumar, Ghezae and Willer "
    "(CC0); from Many Labs 1 (Klein and colleagues, CC0); and from the Twin-2K-500 mega-study (Peng, Gui and "
    "colleagues, Apache 2.0). The texts are model-written retellings, and not what the respondents read."
)


def main() -> None:
    real = {(row["study"], row["outcome"], row["arm"]): row for row in real_arms(Path(sys.argv[1]))}
    lines = []
    for line in Path(__file__).with_name("retold_experiments.jsonl").read_text("utf-8").splitlines():
        retold = json.loads(line)
        arms = [real[retold["study"], retold["outcome"], arm] for arm in retold["arms"]]
        facts = {name: retold[name] for name in ("study", "question", "options", "ordered")}
        facts |= {"texts": list(retold["arms"].values()), "means": [round(arm["mean01"], 3) for arm in arms]}
        lines.append(json.dumps(facts | {"errors": [round(arm["sd01"] / arm["n"] ** 0.5, 4) for arm in arms]}))
    listed = ",\n".join(lines)
    text = f'{{"credit": {json.dumps(CREDIT)}, "experiments": [\n{listed}\n]}}\n'
    (PACKAGE_DATA / "known_experiments.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
