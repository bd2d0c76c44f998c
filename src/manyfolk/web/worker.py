"""The program of a worker process. It reads a study as JSON from standard input, and runs it into the given folder."""

import sys
from pathlib import Path

from manyfolk.core.errors import InputError, RunStopped
from manyfolk.core.progress import Progress
from manyfolk.engine.run import run_study
from manyfolk.report.page import write_report
from manyfolk.study.schema import JoinedStudy

if __name__ == "__main__":
    try:
        run_study(JoinedStudy.model_validate_json(sys.stdin.buffer.read()), Path(sys.argv[1]), Progress(), write_report)
    except (InputError, RunStopped) as error:
        sys.exit(str(error))
