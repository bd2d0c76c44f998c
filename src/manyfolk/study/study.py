"""Loads a study, and says where in its file a mistake lies."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from manyfolk.core.errors import InputError, suggest
from manyfolk.core.explain import explain
from manyfolk.core.reading import reading
from manyfolk.engine.settings.study import StudySettings
from manyfolk.store.run_folder import RunFolder
from manyfolk.study.document import LARGEST_STUDY, Document
from manyfolk.study.recorded import study_to_replay
from manyfolk.study.schema import TABLES, JoinedStudy
from manyfolk.study.sweeps import expand_sweep, put_reference_first

_NOTHING_TO_ASK = {"unused": {"text": "unused", "options": ["Yes", "No"]}}


def example_files() -> dict[str, Path]:
    folder = Path(str(files("manyfolk") / "examples"))
    return {file.stem: file for file in sorted(folder.glob("*.yaml"))}


@dataclass(frozen=True)
class CheckedStudy:
    """A study whose keys have been checked, with the document that they came from."""

    settings: StudySettings
    document: Document
    recorded: RunFolder | None = None
    """The finished run that the study replays, if it came from one."""

    @classmethod
    def load(
        cls,
        source: str | Path | Mapping[str, Any],
        changes: Mapping[str, Any] = {},
        assignments: Sequence[str] = (),
        people_only: bool = False,
    ) -> "CheckedStudy":
        """Reads a study from a file, an example's name, a run folder or a mapping.

        `changes` and `assignments` (KEY=YAML) have dotted keys.
        """
        recorded = None
        if isinstance(source, Mapping):
            document, folder = Document("the study", _as_parsed(source)), Path()
        elif str(source) in example_files() and not _is_own(source):
            path = example_files()[str(source)]
            document, folder = Document.parse(_read(path), path.name), Path()
        elif Path(source, "run.json").is_file():
            recorded = RunFolder.finished(Path(source), TABLES)
            document, folder = Document(f"the study of {source}", study_to_replay(recorded)), Path()
        else:
            path = _find(source)
            document, folder = Document.parse(_read(path), path.name), path.parent
        _check_is_study(document)
        for name, value in changes.items():
            document.assign(name, _as_parsed(value))
        for assignment in assignments:
            document.override(assignment)
        if people_only:
            document.data.setdefault("questions", _NOTHING_TO_ASK)
        return replace(cls.of(document, folder), recorded=recorded)

    @classmethod
    def of(cls, document: Document, folder: Path, confined: bool = False) -> "CheckedStudy":
        """Checks a parsed study, whose paths start from `folder`. If `confined`, it may name no file outside that."""
        _check_is_study(document)
        context = {"folder": folder, "confined": confined}
        with _locating(document):
            expand_sweep(document, context)
        put_reference_first(document)
        try:
            with _locating(document):
                return cls(JoinedStudy.model_validate(document.data, context=context), document)
        except ValidationError as error:
            errors = [document.error(*found) for found in explain(error, JoinedStudy)]
            raise InputError("\n".join(map(str, errors)), found=[own.found[0] for own in errors]) from None

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Gives the file and line to mistakes that show only once files are read or a server is reached."""
        with _locating(self.document):
            yield


@contextmanager
def _locating(document: Document) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.key:
            raise document.error(str(error), error.key) from None
        raise


def _as_parsed(value: Any) -> Any:
    """A copy in YAML's shapes. A part that is used twice is copied twice, so that a change to one spares the other."""
    if isinstance(value, Mapping):
        return {key: _as_parsed(inner) for key, inner in value.items()}
    return list(map(_as_parsed, value)) if isinstance(value, list | tuple | range) else value


def _check_is_study(document: Document) -> None:
    if not isinstance(document.data, dict):
        raise InputError(f"{document.name} is not a study. `manyfolk new` writes one to start from.")


def _is_own(source: str | Path) -> bool:
    """Whether what is named like an example is the user's file, or their run given as a path."""
    return Path(source).is_file() or (isinstance(source, Path) and (source / "run.json").is_file())


def _find(source: str | Path) -> Path:
    path, examples = Path(source), example_files()
    if path.is_file():
        return path
    nearby = [str(file) for file in sorted(path.parent.glob("*.y*ml"))]
    raise InputError(f"There is no study file or example {str(source)!r}. {suggest(source, [*nearby, *examples])}")


def _read(path: Path) -> str:
    with reading(path):
        if path.stat().st_size > LARGEST_STUDY:
            raise InputError(
                f"{path.name} is too large for a study: the limit is {LARGEST_STUDY // 10**6} MB. People and answers "
                "go in files that it names."
            )
        return path.read_text("utf-8-sig")
