"""YAML as it was typed: every scalar stays text, and every key remembers its line."""

import re
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import CollectionEndEvent, CollectionStartEvent, NodeEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from manyfolk.core.errors import InputError, Key, suggest

LARGEST_STUDY = 2_000_000
_MOST_VALUES, _DEEPEST = 30_000, 20
_PASTED_SPACE = re.compile(r"(?m)^ *(-|(- )?\w+:)?\xa0")


def dotted(key: Key) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).removeprefix(".")


def _text(node: ScalarNode) -> str:
    """A scalar's text, with any emoji joined that JSON, which is YAML too, has escaped as two halves."""
    return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _check_limits(place: str, depth: int, values: int, characters: int) -> None:
    limits = {
        f"nests over {_DEEPEST} deep": depth > _DEEPEST,
        f"has over {_MOST_VALUES:,} keys and values": values > _MOST_VALUES,
        f"has over {LARGEST_STUDY:,} characters": characters > LARGEST_STUDY,
    }
    if faults := [fault for fault, passed in limits.items() if passed]:
        raise InputError(
            f"{place}: the study {faults[0]}, with any aliases written out, which is the limit. People, margins and "
            "answers go in files that it names."
        )


@dataclass
class Document:
    """A study's keys and values before they are checked, with the place that each came from."""

    name: str
    data: Any = None
    places: dict[Key, str] = field(default_factory=dict)
    """Where each key came from: "study.yaml, line 4", or "--set seed"."""
    step_numbers: list[int] = field(default_factory=list)
    """Once a sweep has copied steps: the number that each had in the file."""
    _characters: int = 0

    @classmethod
    def parse(cls, text: str, name: str) -> "Document":
        document = cls(name)
        document.data = document._read(text, (), None)
        return document

    def override(self, assignment: str) -> None:
        """Applies `dotted.key=yaml`."""
        name, equals, text = assignment.partition("=")
        if not equals or not name.strip():
            raise InputError(f"--set {assignment}: write KEY=VALUE, such as people.size=5000.")
        origin = f"--set {name.strip()}"
        parent, key = self._reach(name, origin)
        self.places = {known: place for known, place in self.places.items() if known[: len(key)] != key}
        parent[key[-1]] = self._read(text, key, origin)
        self.places[key] = origin

    def assign(self, name: str, value: Any) -> None:
        parent, key = self._reach(name, self.name)
        parent[key[-1]], self.places[key] = value, f"{self.name}, as changed"

    def error(self, message: str, key: Key) -> InputError:
        """An error whose message begins with the place in the file that a key came from."""
        match key:
            case ("timeline", int(step), *rest) if step < len(self.step_numbers):
                key = ("timeline", self.step_numbers[step], *rest)
        known = next((key[:length] for length in range(len(key), 0, -1) if key[:length] in self.places), None)
        place = self.places[known] if known else self.name
        named = f"{dotted(key)}: " if key and dotted(key) not in place.split() else ""
        return InputError(f"{place}: {named}{message}", found=[(message, key)])

    def _reach(self, name: str, origin: str) -> tuple[Any, Key]:
        parent, key = self.data, list[Any]()
        parts = name.strip().split(".")
        if parts[0] == "parameters" and len(parts) > 2:
            parts[1:3] = [".".join(parts[1:3])]  # A parameter's name has a dot of its own.
        for part in parts:
            if key:
                child = parent[key[-1]] if isinstance(parent, list) else parent.get(key[-1])
                if not isinstance(child, dict | list):
                    child = parent[key[-1]] = {}
                    self.places[tuple(key)] = origin
                parent = child
            if isinstance(parent, list) and not (part.isdecimal() and int(part) < len(parent)):
                raise InputError(f"{origin}: {dotted(tuple(key))} is a list. {suggest(part, range(len(parent)))}")
            key.append(int(part) if isinstance(parent, list) else part)
        return parent, tuple(key)

    def _read(self, text: str, key: Key, origin: str | None) -> Any:
        try:
            self._check_size(text, origin)
            node = YAML(typ="safe", pure=True).compose(text)
        # A wrong escape or version number gets past the parser's own errors.
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            mark = (error.problem_mark or error.context_mark) if isinstance(error, MarkedYAMLError) else None
            place = origin or (f"{self.name}, line {mark.line + 1}" if mark else self.name)
            problem = getattr(error, "problem", None) or str(error).splitlines()[0]
            mend = "Indent with spaces, close every bracket, and put text that has a colon or braces in quotes."
            if pasted := _PASTED_SPACE.search(text):
                line = text.count("\n", 0, pasted.end()) + 1
                mend = f"Line {line} has a no-break space, as text pasted from a page may. Type an ordinary one."
            raise InputError(f"{place}: this is not valid YAML ({problem}). {mend}") from None
        return None if node is None else self._convert(node, key, origin)

    def _check_size(self, text: str, origin: str | None) -> None:
        """Refuses a text that is too large. Parsing is slow, so this stops at the first value too many."""
        depth, values = 0, 0
        for event in YAML(typ="safe", pure=True).parse(text):
            depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
            values += isinstance(event, NodeEvent)
            _check_limits(origin or f"{self.name}, line {event.start_mark.line + 1}", depth, values, 0)

    def _convert(self, node: Node, key: Key, origin: str | None) -> Any:
        # Aliases are written out here, so the limits are met again.
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        _check_limits(self.places.get(key, origin or self.name), len(key), len(self.places), self._characters)
        if isinstance(node, ScalarNode):
            return None if node.style is None and node.value in ("", "null", "~") else _text(node)
        converted = {}
        pairs = node.value if isinstance(node, MappingNode) else [(None, child) for child in node.value]
        for number, (name, child) in enumerate(pairs):
            place = origin or f"{self.name}, line {(name or child).start_mark.line + 1}"
            if name is not None and not isinstance(name, ScalarNode):
                raise InputError(f"{place}: a key must be a word. Put text that starts with a brace in quotes.")
            part = number if name is None else _text(name)
            if part == "<<":
                raise InputError(f"{place}: YAML 1.2 does not merge with <<. Write the keys out.")
            self._characters += len(str(part))
            if part in converted:
                raise InputError(f"{place}: {dotted((*key, part))} is given twice. Keep one.")
            self.places[*key, part] = place
            converted[part] = self._convert(child, (*key, part), origin)
        return converted if isinstance(node, MappingNode) else list(converted.values())
