"""The record of a run that failed before it had a folder, as one does with a wrong key or address."""

from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

_ENDING = ".failed"


class FailedStart(BaseModel):
    """It is saved in `runs/`, beside where the run's folder would be."""

    title: str
    why: str
    started: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    @staticmethod
    def file_for(out: Path) -> Path:
        return out.with_name(out.name + _ENDING)

    @staticmethod
    def files_in(root: Path) -> dict[str, Path]:
        """The records in a served folder, by the name of their run."""
        files = (file for file in root.glob(f"runs/*{_ENDING}") if file.resolve().is_relative_to(root))
        return {f"runs~{file.stem}": file for file in files if not (file.with_suffix("") / "run.json").exists()}

    @classmethod
    def of(cls, root: Path, name: str) -> "FailedStart | None":
        try:
            return cls.model_validate_json(cls.files_in(root)[name].read_bytes())
        except (KeyError, OSError, ValidationError):
            return None

    def save(self, out: Path) -> None:
        self.file_for(out).write_text(self.model_dump_json(), "utf-8")
