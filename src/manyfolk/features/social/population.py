"""The people of a study whose ties come from a file."""

from dataclasses import replace

from manyfolk.core.errors import InputError
from manyfolk.engine.settings.study import StudySettings
from manyfolk.features.social.settings import SocialSettings
from manyfolk.people.build import build_population
from manyfolk.people.population import Population


def people_with_own_ties(study: StudySettings, settings: SocialSettings, has_own_worlds: bool) -> Population:
    """Builds the people whom an edge list names. It has each once, so none can be drawn again or left out."""
    population = build_population(study.people, study.seed, unweighted=bool(study.people.size))
    by_number = (settings.id or "person").casefold() == "person"
    if study.people.size and by_number and not population.synthetic and "file_person" not in population.table.columns:
        raise InputError(
            "`edges` names people by their rows, and `size` draws them anew, in another order. Remove `size`.",
            ("people", "size"),
        )
    if population.table["weight"].n_unique() == 1:
        return population
    if has_own_worlds or len(study.all_worlds.blocks) > 1:
        raise InputError(
            "These people have unequal weights, and a world counts each person once. They cannot be drawn by weight, "
            "since the ties in `edges` name them. Remove `people.weight` and `people.margins`, or remove `edges` to "
            "have ties generated, or leave the social world as the only one.",
            ("worlds", "social", "edges"),
        )
    note = "Each person lives once, with the ties that the study gives them. Their weights count in the averages."
    return replace(population, notes=(*population.notes, note))
