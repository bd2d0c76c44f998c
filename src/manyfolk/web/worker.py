"""The program of a worker process. It reads a study as JSON from standard input, and runs it into the given folder."""

import sys
from pathlib import Path

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.progress import Progress
from manyfolk.engine.run import run_study
from manyfolk.engine.settings.study import StudySettings
from manyfolk.report.page import write_report
from manyfolk.study.schema import JoinedStudy
from manyfolk.web.failed_starts import FailedStart


def _run(study: StudySettings, out: Path) -> None:
    try:
        run_study(study, out, Progress(), write_report)
    except (InputError, RunStopped) as error:
        if not (out / "run.json").exists():
            FailedStart(title=study.title, why=str(error)).save(out)
        sys.exit(str(error))


if __name__ == "__main__":
    _run(JoinedStudy.model_validate_json(sys.stdin.buffer.read()), Path(sys.argv[1]))
