"""The local files whose rows a study, or a conversation with a run's people, puts into prompts."""

from pathlib import Path

from manyfolk.engine.feature import features_of
from manyfolk.engine.settings.study import StudySettings
from manyfolk.predictors.backends.server.consent import DataFile
from manyfolk.store.run_folder import RunFolder


def study_files(study: StudySettings) -> list[DataFile]:
    """The people and their margins' levels are described to the model, and so are any files that a feature names."""
    paths = [*study.people.files(), *(path for feature in features_of(study) for path in feature.described_files())]
    return [DataFile(path) for path in dict.fromkeys(paths) if isinstance(path, Path) and path.is_file()]


def run_files(run: RunFolder) -> list[DataFile]:
    """The files that a run's people came from."""
    people, inputs = run.about["study"].get("people", {}), run.about.get("inputs", {})
    names = (people.get("from"), people.get("margins"))
    files = [DataFile(run.path, digest) for name, digest in inputs.items() if name in names]
    # In someone else's run, a table could be a link to a file on this machine.
    links = [table.resolve() for table in sorted(run.path.glob("*.parquet")) if table.is_symlink()]
    return files + [DataFile(path) for path in links if path.is_file()]
