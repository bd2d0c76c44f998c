import re

from manyfolk.engine.planning.parameter_groups import every_group
from manyfolk.engine.settings.parameters import list_parameters
from manyfolk.features.registry import FEATURES


def rows(printed):
    return {cells[0]: cells[1:] for cells in (re.split(r"\s{2,}", line.strip()) for line in printed.splitlines()[2:])}


def test_with_no_study_all_are_listed(command):
    listed = rows(command("parameters"))
    assert list(listed) == [own.name for own in list_parameters(every_group(FEATURES))]
    assert listed["social.interest_half_life"] == ["12", "hours", "2 to 36", "assumed"]


def test_a_study_lists_its_own_with_the_values_that_it_gives(command, tmp_path):
    (tmp_path / "s.yaml").write_text("worlds: [town]\nparameters: {town.habit: 0.6}\nsweep: {town.conformity: [0]}\n")
    listed = rows(command("parameters", "s.yaml", "--set", "parameters.town.habit=70%"))
    assert {name.partition(".")[0] for name in listed} == {"minds", "town", "in town"}
    assert listed["town.habit"][0] == "0.7" and listed["in town.conformity=0"] == ["0", "weight"]


def test_a_wrong_value_is_bad_input(command):
    said = command("parameters", "town-day", "--set", "parameters.town.habit=2", status=2)
    assert "--set parameters.town.habit: 2 is impossible" in said
