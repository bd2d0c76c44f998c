"""What a reader calls each measure."""

from manyfolk.engine.settings.study import StudySettings


def measure_label(study: StudySettings, measure: str, option: str = "mean") -> str:
    known = {name: f"For {topic}" for name, topic in study.subjects.items()}
    known |= study.all_worlds.measures | study.all_worlds.series
    known |= {name: own.label for name, own in study.measures.items() if own.label}
    name = known.get(measure, measure.replace("_", " ").capitalize())
    return name if option == "mean" else f"{name} by {option}"
