"""Starts runs in processes that outlive the page, and the server too."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from manyfolk.engine.settings.study import StudySettings
from manyfolk.web.failed_starts import FailedStart


@dataclass(frozen=True)
class RunProcess:
    """A process that the app has started to run one study."""

    title: str
    process: "subprocess.Popen[bytes]"
    errors: IO[bytes]
    resumes: str | None
    """The start time of the stopped run that this process resumes, if it resumes one."""

    @classmethod
    def start(cls, study: StudySettings, out: Path, root: Path, resumes: str | None = None) -> "RunProcess":
        FailedStart.file_for(out).unlink(missing_ok=True)
        errors = TemporaryFile()  # noqa: SIM115 (The file lasts as long as the process.)
        # With -P, no file in the served folder can be imported.
        command = [sys.executable, "-P", "-m", "manyfolk.web.worker", str(out)]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors, cwd=root, start_new_session=True
        )
        assert process.stdin
        with process.stdin as pipe:
            pipe.write(study.model_dump_json().encode())
        return cls(study.title, process, errors, resumes)

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    @property
    def failure(self) -> str | None:
        """The last line of the process's errors if it has failed, and otherwise None."""
        if not self.process.poll():
            return None
        self.errors.seek(0)
        lines = self.errors.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "Its process was killed, perhaps for lack of memory."
