"""Runs the three presidential examples, and prints the table of docs/explanation/election-forecasts.md.

Usage: python benchmarks/validation/elections.py FOLDER [--blind | --no-model]
"""

import argparse
from pathlib import Path

import manyfolk

YEARS = (2016, 2020, 2024)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--blind", action="store_true")
    parser.add_argument("--no-model", action="store_true", help="score the baseline alone")
    arguments = parser.parse_args()
    print("| year | method | states | battlegrounds | CVS | saved over the baseline | coverage | winner's chance |")
    for year in YEARS:
        changes = {"model": "none"} if arguments.no_model else {"election.blind": arguments.blind}
        name = f"{year}-none" if arguments.no_model else f"{year}-blind" if arguments.blind else str(year)
        run = manyfolk.Study(f"election-{year}", changes).run(arguments.folder / name)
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
        if (remembered := run.table("scores")["remembered"].max()) is not None:
            print(f"Asked who won in {year}, the model gives the winner {remembered:.0%}.")


if __name__ == "__main__":
    main()
