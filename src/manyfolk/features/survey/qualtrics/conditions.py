"""Turns Qualtrics' display, skip and branch logic into SQL conditions."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from manyfolk.core.sql import run_statement
from manyfolk.features.survey.qualtrics.file import Json, entries, plain_text
from manyfolk.features.survey.qualtrics.questions import Converted

ALWAYS, NEVER = "true", "false"
LOCATOR = re.compile(r"q://([^/]+)/(\w+)(?:/([^/]+))?(?:/([^/]+))?")
_COMPARISONS = {
    "EqualTo": "=",
    "NotEqualTo": "<>",
    "GreaterThan": ">",
    "GreaterThanOrEqual": ">=",
    "LessThan": "<",
    "LessThanOrEqual": "<=",
}
_SIMPLE = re.compile(r"""((?:"(?:[^"]|"")+"|\w+|\.)+) = ('(?:[^']|'')*')""")


def name_in_sql(*parts: str) -> str:
    """A name, in quotes only where SQL needs them."""
    return ".".join(
        part if part.isidentifier() and part.lower() not in _sql_words() else '"{}"'.format(part.replace('"', '""'))
        for part in parts
    )


@cache
def _sql_words() -> set[str]:
    words = run_statement(
        "select keyword_name from duckdb_keywords() where keyword_category <> 'unreserved'", {}, {}, ()
    )
    return set(words.to_series())


def equals(name: str, value: str) -> str:
    return "{} = '{}'".format(name, value.replace("'", "''"))


def negated(condition: str) -> str:
    """The opposite of a condition, which those who gave no answer meet."""
    if simple := _SIMPLE.fullmatch(condition):
        return f"{simple[1]} is distinct from {simple[2]}"
    return {ALWAYS: NEVER, NEVER: ALWAYS}.get(condition, f"({condition}) is not true")


def all_of(conditions: Sequence[str]) -> str:
    kept = [own for own in dict.fromkeys(conditions) if own != ALWAYS]
    if NEVER in kept or any(negated(own) in kept for own in kept):
        return NEVER
    return " and ".join(f"({own})" if " or " in own and len(kept) > 1 else own for own in kept) or ALWAYS


def any_of(conditions: Sequence[str]) -> str:
    kept = [own for own in dict.fromkeys(conditions) if own != NEVER]
    return ALWAYS if ALWAYS in kept else " or ".join(kept) or NEVER


@dataclass
class Known:
    """What logic may refer to at some point of a survey."""

    asked: dict[str, list[Converted]] = field(default_factory=dict)
    """The questions so far, by their IDs in Qualtrics."""
    shown: dict[str, str] = field(default_factory=dict)
    """The condition on which each was shown."""
    constants: dict[str, str] = field(default_factory=dict)
    """Embedded data that everyone has the same value of."""
    factors: dict[str, str] = field(default_factory=dict)
    """The factor that stands for each field of embedded data which a randomiser sets."""

    def condition(self, logic: Json, lost: list[str]) -> str | None:
        """SQL for some logic, without the tests that cannot be made here, which are added to `lost`."""
        groups: list[tuple[bool, str | None]] = []
        for group in _numbered(logic):
            tests = [(str(own.get("Conjuction")).lower() == "or", self.test(own, lost)) for own in _numbered(group)]
            groups.append((group.get("Type") in ("ElseIf", "OrIf"), _joined(tests)))
        return _joined(groups)

    def test(self, test: Json, lost: list[str]) -> str | None:
        operator = test.get("Operator") or test.get("Condition") or ""
        kind, left = test.get("LogicType", "Question"), str(test.get("LeftOperand") or test.get("Locator") or "")
        right, found = str(test.get("RightOperand", test.get("Value", ""))), None
        if kind == "Question" and (locator := LOCATOR.fullmatch(unquote(left))):
            found = self._of_question(locator, operator, right)
        elif kind == "EmbeddedField" and operator in ("EqualTo", "NotEqualTo"):
            if left in self.factors:
                found = equals(name_in_sql(self.factors[left]), plain_text(right))
            elif left in self.constants:
                found = ALWAYS if self.constants[left] == plain_text(right) else NEVER
            found = found and (found if operator == "EqualTo" else negated(found))
        if found is None:
            lost.append(
                re.sub(r"^(If|And|Or)\b ?", "", plain_text(str(test.get("Description", kind)).replace("><", "> <")))
            )
        return found

    def _of_question(self, locator: re.Match[str], operator: str, right: str) -> str | None:
        key, part, first, second = locator.groups()
        if key not in self.asked:
            return None
        if operator in ("Displayed", "NotDisplayed"):
            return self.shown[key] if operator == "Displayed" else negated(self.shown[key])
        row, option = (None, first) if part == "SelectableAnswer" else (first, second) if second else (None, first)
        if operator in ("Selected", "NotSelected"):
            tests = [test for own in self.asked[key] for test in _selected(own, row, option)]
            return None if not tests else any_of(tests) if operator == "Selected" else negated(any_of(tests))
        own = self.asked[key][0]
        if operator in _COMPARISONS and "range" in own.keys and re.fullmatch(r"-?\d+(\.\d+)?", right):
            parts = [own.rows[first]] if first in own.rows else []
            return f"{name_in_sql(own.name, *parts)} {_COMPARISONS[operator]} {right}"
        return None


def _selected(question: Converted, row: str | None, option: str | None) -> list[str]:
    """The tests for an option's being picked, in one row or in any."""
    if row and question.kind == "multiple" and not question.row:
        row, option = None, row
    if (
        option not in question.options
        or question.kind in ("ranking", "maxdiff")
        or (row and question.row not in (None, row))
    ):
        return []
    label = question.options[str(option)]
    if question.kind == "multiple":
        return [equals(name_in_sql(question.name, label), "Yes")]
    names = [(question.name, name) for key, name in question.rows.items() if row in (None, key)]
    return [equals(name_in_sql(*name), label) for name in (names if question.rows else [(question.name,)])]


def _numbered(logic: Mapping[str, Json]) -> list[Json]:
    return [own for key, own in entries(logic).items() if key.isdecimal()]


def _joined(tests: Sequence[tuple[bool, str | None]]) -> str | None:
    """Joins tests that each say whether `or` comes before them. As in SQL, `and` binds first."""
    runs: list[list[str]] = [[]]
    for after_or, test in tests:
        runs += [[]] * after_or
        runs[-1] += [test] if test else []
    return any_of([all_of(run) for run in runs if run]) if any(runs) else None
