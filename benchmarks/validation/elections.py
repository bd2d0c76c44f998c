"""Runs the three presidential examples, and prints the table of docs/validation.md.

Usage: python benchmarks/validation/elections.py FOLDER [--blind]
"""

import argparse
from pathlib import Path

import manyfolk

YEARS = (2016, 2020, 2024)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--blind", action="store_true")
    arguments = parser.parse_args()
    print("| year | method | states | battlegrounds | CVS | saved over the baseline | coverage | winner's chance |")
    for year in YEARS:
        study = manyfolk.Study(f"election-{year}", {"election.blind": arguments.blind})
        run = study.run(arguments.folder / f"{year}{'-blind' * arguments.blind}")
        winners = run.table("winners")
        elected = winners.filter(method="human").sort("seats")["option"][-1]
        for row in run.table("scores").iter_rows(named=True):
            chance = winners.filter(method=row["method"], option=elected)["win_probability"].item()
            saved = "{error_saved:+.4f} ({saved_low:+.4f} to {saved_high:+.4f})"
            cells = [
                "{method} | {called}/{regions} | {battlegrounds_called}/{battlegrounds} | {share_error:.4f}".format(
                    **row
                ),
                "" if row["error_saved"] is None else saved.format(**row),
                f"{row['coverage']:.0%}",
                "" if chance is None else f"{chance:.0%}",
            ]
            print(f"| {year} | {' | '.join(cells)} |")
        print(f"Asked who won in {year}, the model gives the winner {run.table('scores')['remembered'].max():.0%}.")


if __name__ == "__main__":
    main()
