"""Follows a survey's flow, and gives each question the condition on which respondents reach it."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

from manyfolk.features.survey.order import MOST_SHUFFLED
from manyfolk.features.survey.qualtrics.conditions import ALWAYS, Known, all_of, any_of, equals, name_in_sql, negated
from manyfolk.features.survey.qualtrics.file import Json, Qsf, entries, plain_text
from manyfolk.features.survey.qualtrics.questionnaire import Questionnaire

_BLOCKS = ("Block", "Standard", "Default")
_MOST_LEVELS = 30


class Flow:
    """Walks a survey's flow into a `Questionnaire`."""

    def __init__(self, qsf: Qsf) -> None:
        self._qsf, self._known = qsf, Known()
        self.questionnaire = Questionnaire(self._known)
        self.factors: dict[str, list[str]] = {}
        self.messages: dict[str, str] = {}
        """What each arm reads, if a randomiser shows each respondent one of several texts."""
        self.told_after = 0
        """How many of the study's questions come before those."""
        self.randomiser = ""
        """The ID of that randomiser."""
        self.shuffles: list[list[str]] = []
        self._ended: list[str] = []
        self._walked: set[str] = set()
        self._note = self.questionnaire.note
        self._walk(qsf.flow, [])

    def _walk(self, elements: Sequence[Json], within: list[str]) -> None:
        for element in elements:
            kind, inner = element.get("Type"), element.get("Flow") or []
            if kind in _BLOCKS:
                self._block(self._qsf.blocks[element["ID"]], within)
            elif kind == "Branch":
                lost: list[str] = []
                condition = self._known.condition(entries(element.get("BranchLogic")), lost)
                self.questionnaire.note_lost("A branch", lost)
                if condition is None:
                    self._note("A branch is left out, with all that it holds, since none of its tests can be made.")
                else:
                    self._walk(inner, [*within, condition])
            elif kind in ("BlockRandomizer", "Randomizer"):
                self._randomiser(element, inner, within)
            elif kind == "EndSurvey":
                self._ended.append(all_of(within))
            elif kind == "EmbeddedData":
                for name, value in _fields(element).items():
                    self._known.constants.pop(name, None)
                    self._known.constants |= {} if within or "${" in value else {name: value}
            elif kind in ("Group", "Authenticator"):
                self._walk(inner, within)
            else:
                self._note(f"The flow's element {plain_text(kind)} is left out.")

    def _block(self, block: Json, within: list[str]) -> None:
        called, options = f"The block {plain_text(block.get('Description'))!r}", entries(block.get("Options"))
        if block["ID"] in self._walked:
            self._again(block, called, within)
            return
        self._walked.add(block["ID"])
        if options.get("Looping") not in (None, "None"):
            self._note(f"{called} is asked once, without its loop.")
        elements = [own for own in block.get("BlockElements") or [] if own.get("Type") == "Question"]
        keys, skipped = [own["QuestionID"] for own in elements], dict[str, list[str]]()
        start = len(self.questionnaire.questions)
        for place, element in enumerate(elements):
            key = element["QuestionID"]
            reached = [*within, *map(negated, [*self._ended, *skipped.get(key, [])])]
            self.questionnaire.add(self._qsf.questions[key], reached)
            rules = self._skips(key, element.get("SkipLogic") or [])
            for later in [*keys[place + 1 :], "ENDOFBLOCK"]:
                # The first rule that is met decides, so one that lands sooner spares the questions after it.
                passed = [*keys[: keys.index(later) + 1]] if later in keys else [*keys, later]
                for at, (condition, to) in enumerate(rules):
                    if to not in passed:
                        sooner = [negated(own) for own, there in rules[:at] if there in passed]
                        skipped.setdefault(later, []).append(all_of([condition, *sooner]))
            self._ended += skipped.pop("ENDOFBLOCK", [])
        self.questionnaire.end_block(bool(within))
        if options.get("RandomizeQuestions") not in (None, "false", False):
            advanced = entries(entries(options.get("Randomization")).get("Advanced"))
            some = advanced.get("RandomizeAll") if options["RandomizeQuestions"] == "Advanced" else None
            names = [own.name for key in some or () for own in self._known.asked.get(key, [])]
            self._shuffle(called, names or list(self.questionnaire.questions)[start:])
            if options["RandomizeQuestions"] == "RandomWithOnlyX" or advanced.get("RandomSubSet"):
                self._note(f"{called} puts all its questions to everyone, and not a random few.")

    def _again(self, block: Json, called: str, within: list[str]) -> None:
        """A block that the flow reaches in several places is asked once, of all who reach any."""
        self._note(f"{called} comes more than once in the flow. It is asked once, in the first place.")
        first = self.questionnaire.reached
        keys = [own["QuestionID"] for own in block.get("BlockElements") or [] if own.get("QuestionID") in first]
        if keys and first[keys[0]]:
            opening = first[keys[0]]
            either = any_of([all_of(opening), all_of([*within, *map(negated, self._ended)])])
            for key in keys:
                self.questionnaire.reach(key, [either, *(own for own in first[key] if own not in opening)])

    def _skips(self, key: str, rules: Sequence[Json]) -> list[tuple[str, str]]:
        """Each skip's condition, and where it leads. Only those who were shown a question skip from it."""
        found, lost = [], list[str]()
        for rule in rules:
            if condition := self._known.test(rule, lost):
                shown = self._known.shown[key] if rule.get("Condition") != "Selected" else ALWAYS
                found.append((all_of([shown, condition]), rule["SkipToDestination"]))
        self.questionnaire.note_lost(f"A skip from {self._qsf.questions[key].get('DataExportTag', key)}", lost)
        return found

    def _randomiser(self, element: Json, inner: Sequence[Json], within: list[str]) -> None:
        shown, start = int(element.get("SubSet") or len(inner)), len(self.questionnaire.questions)
        draws = list(combinations(range(len(inner)), min(shown, len(inner))))
        if not 1 < len(draws) <= _MOST_LEVELS:
            self._walk(inner, within)
            self._shuffle("A randomiser", list(self.questionnaire.questions)[start:] if len(inner) > 1 else [])
            if len(draws) > 1:
                self._note(f"A randomiser shows everyone all {len(inner)} of its parts, and not {shown}.")
            return
        labels = [plain_text(self._qsf.blocks.get(own.get("ID", ""), own).get("Description")) for own in inner]
        if not all(labels) or len(set(map(str.casefold, labels))) < len(labels):
            labels = [f"Part {number}" for number in range(1, len(inner) + 1)]
        texts, fields = [self._only_text(own) for own in inner], [_fields(own) for own in inner]
        if shown == 1 and all(texts) and len(set(texts)) == len(texts) and not self.messages:
            self.messages, self.told_after = dict(zip(labels, texts, strict=True)), start
            self.randomiser = element.get("FlowID", "")
            return
        field = next(
            (name for name in fields[0] if len({own.get(name) for own in fields} - {None}) == len(fields)), None
        )
        if shown == 1 and field:
            name = self._known.factors[field] = self.questionnaire.free_name(field)
            levels = [own[field] for own in fields]
        else:
            name = self.questionnaire.free_name(f"randomiser_{len(self.factors) + 1}")
            levels = [" and ".join(labels[place] for place in draw) for draw in draws]
        self.factors[name] = levels
        for place, own in enumerate(inner):
            drawn = [
                equals(name_in_sql(name), level) for level, draw in zip(levels, draws, strict=True) if place in draw
            ]
            self._walk([own], [*within, any_of(drawn)])

    def _only_text(self, element: Json) -> str:
        """The words of a block, or a group of them, that asks nothing, or else nothing."""
        if element.get("Type") == "Group":
            texts = [self._only_text(own) for own in element.get("Flow") or [] if own.get("Type") != "EmbeddedData"]
            return " ".join(texts) if all(texts) else ""
        block = self._qsf.blocks[element["ID"]] if element.get("Type") in _BLOCKS else {}
        parts = [
            self._qsf.questions[own["QuestionID"]] for own in block.get("BlockElements") or [] if "QuestionID" in own
        ]
        if any(own["QuestionType"] not in ("DB", "Timing") for own in parts):
            return ""
        return " ".join(
            self.questionnaire.words(own.get("QuestionText")) for own in parts if own["QuestionType"] == "DB"
        )

    def _shuffle(self, called: str, names: list[str]) -> None:
        questions = self.questionnaire.questions
        needs = " ".join(str(questions[name].keys.get(key, "")) for name in names for key in ("if", "carry", "text"))
        taken = {name for own in self.shuffles for name in own}
        if len(names) > MOST_SHUFFLED or taken & set(names) or set(re.findall(r"\w+", needs)) & set(names):
            self._note(f"{called} keeps its order. Only up to {MOST_SHUFFLED} independent questions can be shuffled.")
        elif len(names) > 1:
            self.shuffles.append(names)


def _fields(element: Json) -> Mapping[str, str]:
    """The embedded data that an element of the flow sets, itself or within a group."""
    inner = [_fields(own) for own in element.get("Flow") or []] if element.get("Type") == "Group" else []
    values = {own["Field"]: plain_text(own.get("Value")) for own in element.get("EmbeddedData") or []}
    return {name: value for each in (values, *inner) for name, value in each.items() if value}
