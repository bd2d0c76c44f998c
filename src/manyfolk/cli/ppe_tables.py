"""The PPE benchmark's results, for a terminal."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from manyfolk.cli.app import say, show_table
from manyfolk.display.words import NOTHING, number, points
from manyfolk.evaluation.ppe.benchmark import Benchmark, Results, averaged, lead
from manyfolk.evaluation.ppe.voters import ABLATIONS, MATCHED, RANDOM
from manyfolk.predictors.methods import leading_method

# Zhang et al., arXiv 2410.20746. The micro-F1 figures are GPT-4o's; the macro-F1, Llama3-70b's and GPT-4o-mini's.
_PUBLISHED_2020 = {"micro_f1": 0.7616, "macro_f1": 0.5996, "voting_micro_f1": 0.8120, "voting_macro_f1": 0.7472}
# That paper's headline run, of Qwen2.5-72b with posts.
_PUBLISHED_STATES_2020 = {
    "method": "published",
    "profiles": "with posts",
    "regions": 51,
    "called": 47,
    "share_error": 0.070,
    "battlegrounds": 15,
    "battlegrounds_called": 12,
    "battleground_error": 0.042,
}
_QUESTIONS_2020 = 49
_F1 = {"micro_f1": "micro", "macro_f1": "macro", "voting_micro_f1": "voting\nmicro", "voting_macro_f1": "voting\nmacro"}


def show_inputs(benchmark: Benchmark) -> None:
    """Prints the size of the benchmark's files, and any defects in them."""
    questions = benchmark.panel.questions
    topics = len({question.topic for question in questions})
    say(f"{len(questions)} questions on {topics} topics, and {benchmark.panel.profiles.height:,} respondents.")
    for defect in benchmark.defects:
        say(f"Defect: {defect}")
    for note in benchmark.panel.notes:
        say(f"Note: {note}")


def show_results(benchmark: Benchmark, results: Results) -> None:
    """Prints the scores voter by voter and state by state, beside the published ones where those apply."""
    _show_voter_wise(benchmark, results.voters)
    if results.states is None:
        say("\nThere is no state-wise test: the questions' codes name no year that has an example election.")
    else:
        _show_state_wise(benchmark.year, results.states)


def _show_state_wise(year: int | None, states: pl.DataFrame) -> None:
    def cells(row: Mapping[str, Any]) -> list[str]:
        everywhere = _called(row["called"], row["regions"]), f"{row['share_error']:.3f}"
        close = _called(row["battlegrounds_called"], row["battlegrounds"]), f"{row['battleground_error']:.3f}"
        return [row["method"], row["profiles"], *everywhere, *close]

    say(f"\nState by state, from the example election-{year}. CVS covers every state, miscalled ones included.")
    rows = states.to_dicts()
    if year == 2020:
        rows.insert(0, _PUBLISHED_STATES_2020)
    header = ("method", "profiles", "CER", "CVS", "battleground\nCER", "battleground\nCVS")
    show_table(header, map(cells, rows), text_columns=2)
    say("Anchored and baseline start from earlier results and a national poll, unlike the paper.")


def _called(right: int, states: int) -> str:
    return f"{right / states:.3f} ({right}/{states})"


def _show_voter_wise(benchmark: Benchmark, voters: pl.DataFrame) -> None:
    rows = averaged(voters.filter(profiles=MATCHED)).to_dicts()
    if benchmark.year == 2020 and len(benchmark.panel.questions) == _QUESTIONS_2020:
        rows.insert(0, {"method": "published", **_PUBLISHED_2020})
    say("\nVoter by voter: F1 in percent, when everyone gives their likeliest answer. Errors are in points.")
    _show_voters("method", rows)
    say("Only raw and corrected are comparable with the paper. The others are fitted on other respondents' answers.")
    if benchmark.calibration and "ANES" in benchmark.calibration.about.learnt_from:
        say("This calibration has seen the ANES. For a fair score, give one that has not, with --set correct=FILE.")
    if "anchored" in voters["method"] and len(benchmark.panel.questions) > 1:
        for other in ("baseline", "lookup"):
            leads = {name: lead(voters, "anchored", other, f"{name}_f1") for name in ("micro", "macro")}
            found = [f"{name} {mean * 100:+.2f} ± {half * 100:.2f}" for name, (mean, half) in leads.items()]
            say(f"Anchored less {other}, with 95% intervals over the questions: {', '.join(found)}.")

    ablated = voters.filter(pl.col("profiles").is_in(list(ABLATIONS)))["question"].unique().to_list()
    if ablated:
        method = leading_method(voters.filter(profiles=RANDOM)["method"].unique().to_list())
        say(f"\n{method.capitalize()}, with other profiles, on the voting subset and every seventh other question.")
        _show_voters("profiles", averaged(voters.filter(pl.col("question").is_in(ablated), method=method)).to_dicts())
    audits = voters["surrogate_error"].drop_nulls().to_numpy()
    if len(audits):
        say(f"{len(audits)} surrogates were off by {audits.mean():.3f} on average, and {audits.max():.3f} at worst.")


def _show_voters(name: str, rows: list[dict[str, Any]]) -> None:
    def cells(row: Mapping[str, Any]) -> list[str]:
        errors = [points(row.get("distribution_error")), points(row.get("subgroup_error"))]
        return [row[name], *(_f1(row[column]) for column in _F1), *errors, number(row.get("variance_ratio"))]

    show_table((name, *_F1.values(), "distribution\nerror", "subgroup\nerror", "variance\nratio"), map(cells, rows))


def _f1(share: float | None) -> str:
    return NOTHING if share is None else f"{share * 100:.2f}"
